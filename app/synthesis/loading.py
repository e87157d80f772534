"""Loading the models that write pairs. A generator is a large download, so it happens on a thread of its own."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import replace
from functools import cached_property

from app.answering.pipeline import Answerer
from app.errors import InvalidInput, NotYet
from app.inference.bundle import Bundle
from app.inference.cache import built_path
from app.inference.catalogue import active_bundle, find_bundle, shipped_bundles
from app.inference.devices import choose_device
from app.inference.model import PairModel
from app.inference.weights import download
from app.settings import Settings
from app.synthesis.filters import Screen
from app.synthesis.pipeline import Synthesiser
from app.synthesis.proposing import Proposer
from app.synthesis.records import CLOZE
from app.synthesis.round_trip import SCEPTIC, StrictJudge, extractor
from app.synthesis.vocabularies import Vocabularies
from app.synthesis.writers import ClozeWriter, NeuralWriter
from app.text.terminology import Terminology

# A request sits through the building of the tagger or the opening of a built generator, but not through more.
_PATIENCE_SECONDS = 60.0
_PATIENCE_WITH_A_DOWNLOAD_SECONDS = 1.0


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
    """One for each generator, loaded on first use. A load that failed is tried again by the next caller."""

    def __init__(self, settings: Settings, answerer: Callable[[], Answerer]) -> None:
        self._settings = settings
        self._answerer = answerer
        self._loads: dict[str, Future[Synthesiser]] = {}
        self._progress: dict[str, str] = {}
        self._lock = threading.Lock()

    def get(self, generator: str | None, *, patient: bool = True) -> Synthesiser:
        bundle = find_generator(generator, self._settings)
        name = bundle.name if bundle else CLOZE
        with self._lock:
            if name not in self._loads:
                self._loads[name], self._progress[name] = Future(), "loading"
                threading.Thread(target=self._load, args=(name, bundle), name="load-generator", daemon=True).start()
            load = self._loads[name]
        patience = _PATIENCE_WITH_A_DOWNLOAD_SECONDS if bundle and not self._is_built(bundle) else _PATIENCE_SECONDS
        if not wait([load], None if patient else patience).done:
            raise NotYet(
                "generator_loading",
                f"The generator {name} is {self._progress[name]}. Try again shortly; `{CLOZE}` needs no download.",
            )
        with self._lock:
            if load.exception() and self._loads.get(name) is load:
                del self._loads[name]
        return load.result()

    def _load(self, name: str, bundle: Bundle | None) -> None:
        def downloaded(done: int, total: int) -> None:
            self._progress[name] = f"downloading: {done / 1e6:,.0f} of {total / 1e6:,.0f} MB ({done / total:.0%})"

        try:
            if bundle and bundle.manifest.base and not self._is_built(bundle):
                self._progress[name] = "downloading"
                download(bundle.manifest.base, downloaded)
                self._progress[name] = "downloaded, and being built for this machine"
            loaded = replace(self._cloze, writer=NeuralWriter(bundle, self._settings)) if bundle else self._cloze
            self._loads[name].set_result(loaded)
        except Exception as error:  # raised again in whoever asks next
            self._loads[name].set_exception(error)

    def _is_built(self, bundle: Bundle) -> bool:
        precision = choose_device(self._settings.device, self._settings.precision).precision
        return all(built_path(bundle, precision, self._settings.cache_dir, graph).exists() for graph in bundle.graphs)

    @cached_property
    def _cloze(self) -> Synthesiser:
        """Every other generator shares its parts."""
        tagger = PairModel(active_bundle("tagger", self._settings), self._settings)
        terminology = Terminology(active_bundle("terminology", self._settings).file)
        vocabularies = Vocabularies(tagger.bundle, terminology)
        return Synthesiser(
            Proposer(tagger.encoder, tagger.run, terminology, vocabularies),
            tagger.bundle.manifest.config["answer_mix"],
            ClozeWriter(),
            Screen(terminology, vocabularies),
            StrictJudge(self._answerer().extract, extractor(find_bundle(SCEPTIC), self._settings)),
        )
