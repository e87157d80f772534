"""`python -m benchmarks DATA_FOLDER [SUITE...]` measures medspan and rewrites the tables in the docs."""

import argparse
import sys
import tempfile
import time
import traceback
from collections.abc import Callable
from pathlib import Path

from app.errors import MedspanError
from benchmarks import (
    collection_scale,
    confidence,
    footprint,
    kinds,
    literature,
    overload,
    precision,
    search,
    selection,
    snippets,
    squad,
    synthesis,
    throughput,
    training_speed,
    variants,
    yes_no,
)
from benchmarks.gpu import suite as gpu
from benchmarks.interfaces import suite as interfaces
from benchmarks.provenance import provenance
from benchmarks.storage import cluster, full_disk, kills, sizing
from benchmarks.suite import Run, Skipped
from benchmarks.tables import replace_marked

DOCS = Path(__file__).parent.parent / "docs"
SUITES: dict[str, Callable[[Run], str]] = {
    "snippets": snippets.run,
    "abstracts": literature.abstracts,
    "excerpts": literature.excerpts,
    "kinds": kinds.run,
    "yes-no": yes_no.run,
    "confidence": confidence.run,
    "footprint": footprint.run,
    "throughput": throughput.run,
    "gpu": gpu.run,
    "overload": overload.run,
    "precision": precision.run,
    "squad": squad.run,
    "pairs": synthesis.pairs,
    "generation-speed": synthesis.speed,
    "training-speed": training_speed.run,
    "variants": variants.run,
    "selection": selection.served,
    "selection-features": selection.features,
    "interfaces": interfaces.run,
    "search": search.run,
    "loading": collection_scale.loading,
    "scale": collection_scale.scale,
    "kills": kills.run,
    "full-disk": full_disk.run,
    "cluster": cluster.run,
    "sizing": sizing.run,
}


def main() -> None:
    options = _parse_arguments()
    failed, skipped_by_name = [], False
    for name in options.suites or SUITES:
        try:
            _run_suite(name, options)
        except Skipped as reason:
            print(f"Skipped {name}: {reason}", file=sys.stderr)
            skipped_by_name = name in options.suites or skipped_by_name
        except Exception as error:  # The remaining suites are worth their run.
            known = isinstance(error, MedspanError)
            print(f"Error: {error}" if known else traceback.format_exc(), file=sys.stderr)
            failed.append(name)
    if failed:
        sys.exit(f"Failed: {', '.join(failed)}")
    if skipped_by_name:
        sys.exit(1)


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder described in docs/benchmarks/data.md")
    parser.add_argument("suites", nargs="*", help=f"any of {', '.join(SUITES)}; all by default")
    parser.add_argument("--split", choices=["dev", "test"], default="test", help="dev is a trial run: docs stay as is")
    parser.add_argument("--limit", type=int, metavar="N", help="a trial run on N questions: docs stay as is")
    options = parser.parse_intermixed_args()
    if not options.data.is_dir():
        parser.error(f"{options.data} is not a folder")
    if unknown := [name for name in options.suites if name not in SUITES]:
        parser.error(f"no suite is called {unknown[0]}; choose from {', '.join(SUITES)}")
    if options.limit is not None and options.limit < 1:
        parser.error("--limit must be at least 1")
    return options


def _run_suite(name: str, options: argparse.Namespace) -> None:
    publishes = options.split == "test" and options.limit is None
    started = time.perf_counter()
    with tempfile.TemporaryDirectory(prefix="medspan-benchmark-") as folder:
        scratch = Path(folder)
        figures = DOCS / "benchmarks" if publishes else scratch
        result = SUITES[name](Run(options.data, scratch, figures, options.split, options.limit))
    result += f"\n\n{provenance(name)}"
    print(f"\n## {name} ({time.perf_counter() - started:.0f} s)\n\n{result}\n", flush=True)
    if publishes:
        replace_marked(_page_of(name), name, result)


def _page_of(suite: str) -> Path:
    pages = [DOCS / "benchmarks.md", DOCS / "gpu.md", *DOCS.glob("benchmarks/*.md")]
    marked = (page for page in pages if page.exists() and f"<!-- {suite} -->" in page.read_text("utf-8"))
    return next(marked, pages[0])


if __name__ == "__main__":
    main()
