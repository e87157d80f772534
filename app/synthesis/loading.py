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
from app.synthesis.filters import Screen
from app.synthesis.pipeline import Synthesiser
from app.synthesis.proposing import Proposer
from app.synthesis.records import CLOZE
from app.synthesis.round_trip import SCEPTIC, StrictJudge, extractor
from app.synthesis.vocabularies import Vocabularies
from app.synthesis.writers import ClozeWriter, NeuralWriter
from app.text.terminology import Terminology


def find_generator(name: str | None, settings: Settings) -> Bundle | None:
    """None for the cloze rule. A request may name only what is installed, and never a path."""
    if name and name.strip().lower() == CLOZE:
        return None
    active = active_bundle("generator", settings)
    installed = {each.name: each for each in [*shipped_bundles(), active] if each.manifest.stage == "generator"}
    if name is not None and name not in installed:
        raise InvalidInput(
            "unknown_generator",
            f"There is no generator {name[:80]!r}. Choose from {', '.join([CLOZE, *installed])}, "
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
        load = BackgroundLoad(
            "generator", bundle, self._settings, lambda: self._open(bundle), f"`{CLOZE}` needs no download"
        )
        return self._loads.setdefault(bundle.name if bundle else CLOZE, load).get(patient=patient)

    def _open(self, bundle: Bundle | None) -> Synthesiser:
        if bundle is None:
            return self._cloze
        self.models["generator"] = writer = NeuralWriter(bundle, self._settings)
        return replace(self._cloze, writer=writer)

    @cached_property
    def _cloze(self) -> Synthesiser:
        """Every other generator shares its parts."""
        self.models["tagger"] = tagger = PairModel(active_bundle("tagger", self._settings), self._settings)
        terminology = Terminology(active_bundle("terminology", self._settings).file)
        vocabularies = Vocabularies(tagger.bundle, terminology)
        return Synthesiser(
            Proposer(tagger.encoder, tagger.run, terminology, vocabularies),
            tagger.bundle.manifest.config["answer_mix"],
            ClozeWriter(),
            Screen(terminology, vocabularies),
            StrictJudge(self._answerer().extract, extractor(find_bundle(SCEPTIC), self._settings)),
        )
