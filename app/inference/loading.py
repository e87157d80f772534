"""Loading a model on a thread of its own, so that a request need not sit through a large download."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Generic, TypeVar

from app.errors import NotYet
from app.inference.bundle import Bundle, HubWeights
from app.inference.cache import built_path, is_built
from app.inference.devices import choose_device
from app.inference.weights import download
from app.settings import Settings

Model = TypeVar("Model")

# A request sits through the opening of a built model, but not through more.
_PATIENCE_SECONDS = 60.0
_PATIENCE_WITH_A_DOWNLOAD_SECONDS = 1.0

# The hub client lets one thread download a file while the others wait for it, so they all report its progress.
_download_states: dict[HubWeights, str] = {}


class BackgroundLoad(Generic[Model]):
    """Starts on first use. A load that failed is tried again by the next caller.

    `bundle` is the one that `open_model` may have to download and build, and `meanwhile` ends the message to whoever
    can't wait.
    """

    def __init__(
        self, stage: str, bundle: Bundle | None, settings: Settings, open_model: Callable[[], Model], meanwhile: str
    ) -> None:
        self._stage, self._bundle, self._settings = stage, bundle, settings
        self._open_model, self._meanwhile = open_model, meanwhile
        self._attempt: Future[Model] | None = None
        self._lock = threading.Lock()
        self.loaded: Model | None = None
        self.last_failure: Exception | None = None

    def start(self) -> Future[Model]:
        with self._lock:
            if self._attempt is None:
                self._attempt = Future()
                threading.Thread(target=self._load, args=[self._attempt], name="load-model", daemon=True).start()
            return self._attempt

    def get(self, *, patient: bool = True) -> Model:
        attempt = self.start()
        if not patient and not attempt.done():
            seconds = _PATIENCE_WITH_A_DOWNLOAD_SECONDS if self._base_needed() else _PATIENCE_SECONDS
            if not wait([attempt], seconds).done:
                raise NotYet(f"{self._stage}_loading", f"{self._progress()} Try again shortly; {self._meanwhile}.")
        return attempt.result()

    def check(self) -> None:
        """Never waits. It tries a failed load again, or a server that gets no traffic until it is ready never would."""
        if self.loaded is None:
            self.start()
            failure = f" The last try failed: {self.last_failure}" if self.last_failure else ""
            raise NotYet("not_ready", f"{self._progress()} {self._meanwhile.capitalize()}.{failure}")

    def _progress(self) -> str:
        name = f"The {self._stage} {self._bundle.name}" if self._bundle else f"The {self._stage}"
        base = self._base_needed()
        return f"{name} is {_download_states.get(base, 'downloading') if base else 'loading'}."

    def _load(self, attempt: Future[Model]) -> None:
        try:
            if base := self._base_needed():
                _download(base)
            self.loaded = self._open_model()
        except Exception as error:  # raised again in whoever waits for it
            with self._lock:
                self._attempt, self.last_failure = None, error
            attempt.set_exception(error)
        else:
            attempt.set_result(self.loaded)

    def _base_needed(self) -> HubWeights | None:
        """The hub weights that the bundle has yet to be built from."""
        return self._bundle.manifest.base if self._bundle and self._is_unbuilt() else None

    def _is_unbuilt(self) -> bool:
        if self._bundle is None:
            return False
        precision = choose_device(self._settings.device, self._settings.precision).precision
        paths = (built_path(self._bundle, precision, self._settings.cache_dir, each) for each in self._bundle.graphs)
        return not all(map(is_built, paths))


def _download(base: HubWeights) -> None:
    def note(done: int, total: int) -> None:
        _download_states[base] = f"downloading: {done / 1e6:,.0f} of {total / 1e6:,.0f} MB ({done / total:.0%})"

    download(base, note)
    _download_states[base] = "downloaded, and being built for this machine"
