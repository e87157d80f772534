"""A command's run over a collection, written down one document a line, so that it resumes where it was stopped."""

import hashlib
import json
from collections.abc import Iterable, Iterator

from filelock import FileLock, Timeout

from app.corpus.documents import Document
from app.errors import Conflict
from app.inference.catalogue import active_bundle
from app.settings import Settings
from app.synthesis.loading import find_generator
from app.synthesis.pipeline import Synthesiser
from app.synthesis.records import Harvest, Options
from app.synthesis.resuming import Tally, from_record, resume, to_record


def run_name(settings: Settings, options: Options, *inputs: object) -> str:
    """After everything that shapes the pairs, so that a changed run never resumes an old one."""
    bundles = [active_bundle(stage, settings) for stage in ("tagger", "terminology", "reader")]
    models = [each and each.fingerprint for each in [*bundles, find_generator(options.generator, settings)]]
    return hashlib.sha256(repr((options, models, inputs)).encode()).hexdigest()[:16]


class Journal:
    def __init__(self, settings: Settings, name: str) -> None:
        self._path = settings.data_dir / "pairs" / f"{name}.jsonl"

    def harvests(self) -> Iterator[Harvest]:
        return (from_record(json.loads(line)) for line in self._whole_lines())

    def fill(
        self, synthesiser: Synthesiser, documents: Iterable[Document], options: Options, limit: int | None = None
    ) -> Iterator[Tally]:
        """Adds the documents that it lacks, up to `limit` in all. Gives the totals at the start and after each."""
        self._path.parent.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self._path.with_suffix(".lock")).acquire(timeout=0)
        except Timeout:
            raise Conflict(
                "already_running", "The same pairs are being written by another process. Wait for it."
            ) from None
        with lock, self._path.open("ab") as file:
            file.truncate(sum(map(len, self._whole_lines())))
            tally, harvests = resume(self.harvests(), synthesiser, documents, options, limit)
            yield tally
            for harvest in harvests:
                file.write(json.dumps(to_record(harvest)).encode() + b"\n")
                file.flush()
                tally.add(harvest)
                yield tally

    def delete(self) -> None:
        for path in (self._path, self._path.with_suffix(".lock")):
            path.unlink(missing_ok=True)

    def _whole_lines(self) -> Iterator[bytes]:
        """A kill can leave half a line at the end."""
        if self._path.exists():
            with self._path.open("rb") as file:
                yield from (line for line in file if line.endswith(b"\n"))
