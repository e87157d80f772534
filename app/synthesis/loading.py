"""Loading the models that write pairs."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

from app.answering.pipeline import Answerer
from app.errors import InvalidInput
from app.inference.bundle import Bundle
from app.inference.catalogue import active_bundle, find_bundle, shipped_bundles
from app.inference.loading import BackgroundLoad
from app.inference.model import PairModel, StageModel
from app.settings import Settings
from app.synthesis.drafting import PlainDrafter
from app.synthesis.editing import Editor
from app.synthesis.filters import Screen
from app.synthesis.pipeline import Synthesiser
from app.synthesis.proposing import Proposer
from app.synthesis.records import CLOZE, RULES
from app.synthesis.round_trip import SCEPTIC, StrictJudge, extractor
from app.synthesis.vocabularies import Vocabularies
from app.synthesis.writers import ClozeWriter, NeuralWriter
from app.text.terminology import Terminology


def find_generator(name: str | None, settings: Settings) -> Bundle | None:
    """None for those that need no model. A request may name only what is installed, and never a path."""
    if name and name.strip().lower() in (CLOZE, RULES):
        return None
    active = active_bundle("generator", settings)
    installed = {each.name: each for each in [*shipped_bundles(), active] if each.manifest.stage == "generator"}
    if name is not None and name not in installed:
        raise InvalidInput(
            "unknown_generator",
            f"There is no generator {name[:80]!r}. Choose from {', '.join([RULES, CLOZE, *installed])}, "
            "or install another with `medspan models use FOLDER`.",
        )
    return active if name is None else installed[name]


class Synthesisers:
    """One for each generator, loaded on first use."""

    def __init__(self, settings: Settings, answerer: Callable[[], Answerer]) -> None:
        self._settings = settings
        self._answerer = answerer
        self._loads: dict[str, BackgroundLoad[Synthesiser]] = {}
        self.models: dict[str, StageModel] = {}

    def get(self, generator: str | None, *, patient: bool = True) -> Synthesiser:
        bundle = find_generator(generator, self._settings)
        name = bundle.name if bundle else str(generator).strip().lower()
        load = BackgroundLoad(
            "generator", bundle, self._settings, lambda: self._open(name, bundle), f"`{RULES}` needs no download"
        )
        return self._loads.setdefault(name, load).get(patient=patient)

    def _open(self, name: str, bundle: Bundle | None) -> Synthesiser:
        rules, editor = self._shared
        if bundle is None:
            return replace(rules, drafter=PlainDrafter(editor.proposer, ClozeWriter())) if name == CLOZE else rules
        self.models["generator"] = writer = NeuralWriter(bundle, self._settings)
        edited = replace(rules, drafter=replace(editor, writer=writer))
        return edited.plain() if bundle.manifest.config.get("unedited") else edited

    @cached_property
    def _shared(self) -> tuple[Synthesiser, Editor]:
        self.models["tagger"] = tagger = PairModel(active_bundle("tagger", self._settings), self._settings)
        terminology = Terminology(active_bundle("terminology", self._settings).file)
        vocabularies = Vocabularies(tagger.bundle, terminology)
        editor = Editor(terminology, vocabularies, Proposer(tagger.encoder, tagger.run, terminology, vocabularies))
        judge = StrictJudge(self._answerer().extract, extractor(find_bundle(SCEPTIC), self._settings))
        answer_mix = tagger.bundle.manifest.config["answer_mix"]
        return Synthesiser(editor, answer_mix, Screen(terminology, vocabularies), judge), editor
