"""A bundle that reads question-text pairs, loaded on the chosen device."""

from typing import Protocol

from app.inference.bundle import TOKENIZER_FILE, Bundle
from app.inference.cache import ensure_built
from app.inference.devices import choose_device
from app.inference.pairs import PairEncoder
from app.inference.runners import CpuRunner, GpuRunner
from app.inference.sessions import CUDA, open_session
from app.settings import Settings


class StageModel(Protocol):
    """What `/models` tells of a stage."""

    @property
    def bundle(self) -> Bundle: ...
    @property
    def provider(self) -> str: ...
    @property
    def precision(self) -> str: ...


class PairModel:
    def __init__(self, bundle: Bundle, settings: Settings) -> None:
        device = choose_device(settings.device, settings.precision)
        session = open_session(ensure_built(bundle, device.precision, settings.cache_dir), device.provider)
        self.bundle = bundle
        self.provider: str = session.get_providers()[0]
        self.precision = device.precision
        self.encoder = PairEncoder(bundle.file(TOKENIZER_FILE).read_text("utf-8"), bundle.manifest.config["max_tokens"])
        self.run = (GpuRunner if self.provider == CUDA else CpuRunner)(session).run
