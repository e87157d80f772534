"""A bundle that reads question-text pairs, loaded on the chosen device."""

from dataclasses import dataclass
from typing import Protocol

from app.errors import Unavailable
from app.inference.batching import GpuRunner
from app.inference.bundle import TOKENIZER_FILE, Bundle
from app.inference.cache import ensure_built, usable_precision
from app.inference.devices import choose_device
from app.inference.pairs import PairEncoder
from app.inference.runners import CpuRunner
from app.inference.sessions import CUDA, open_session
from app.settings import Settings


class StageModel(Protocol):
    """What `/models` tells of a stage."""

    @property
    def bundle(self) -> Bundle: ...
    @property
    def provider(self) -> str | None: ...
    @property
    def precision(self) -> str | None: ...


@dataclass(frozen=True)
class PlainStage:
    """One that has no use for a GPU, or with no `provider`, one that ONNX Runtime isn't running."""

    bundle: Bundle
    provider: str | None = None
    precision: str | None = None


class PairModel:
    def __init__(self, bundle: Bundle, settings: Settings) -> None:
        device = choose_device(settings.device, settings.precision)
        built = ensure_built(bundle, device.precision, settings.cache_dir)
        try:
            session = open_session(built, device.provider)
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            cause = str(error).strip().partition("\n")[0]
            raise Unavailable("model_not_loaded", f"{cause} Deleting {built} makes medspan build it again.") from error
        self.bundle = bundle
        self.provider: str = session.get_providers()[0]
        self.precision = usable_precision(bundle, device.precision)
        self.encoder = PairEncoder(bundle.file(TOKENIZER_FILE).read_text("utf-8"), bundle.manifest.config["max_tokens"])
        self.run = (GpuRunner if self.provider == CUDA else CpuRunner)(session).run
