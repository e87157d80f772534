"""`python -m benchmarks.thaker DATA_FOLDER WORK_FOLDER [PART...]` runs the experiments of Thaker's thesis.

It trains every model, and rewrites the tables in docs/thaker.md. Run it again to resume it.
"""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path

from app.errors import MedspanError
from benchmarks.tables import replace_marked
from benchmarks.thaker import embeddings, lexical_type, pairs, transfer
from benchmarks.thaker.study import Study

PAGE = Path(__file__).parents[2] / "docs" / "thaker.md"
PARTS: dict[str, Callable[[Study], str]] = {
    "speed": embeddings.speed,
    "similarities": embeddings.similarities,
    "recovery": embeddings.recovery,
    "tagging": pairs.tagging,
    "lexical-type": lexical_type.run,
    "transfer": transfer.run,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.thaker", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder described in docs/benchmarks/data.md")
    parser.add_argument("work", type=Path, help="a folder for the vectors, bundles, pairs and checkpoints")
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all by default")
    parser.add_argument(
        "--scale", type=float, default=1.0, help="multiplies all training steps; only 1 rewrites the docs"
    )
    parser.add_argument("--default-pairs", type=Path, help="pairs that the default generator has already written")
    options = parser.parse_intermixed_args()
    if not options.data.is_dir():
        parser.error(f"{options.data} is not a folder")
    if options.default_pairs and not options.default_pairs.is_file():
        parser.error(f"{options.default_pairs} is not a file")
    if unknown := [name for name in options.parts if name not in PARTS]:
        parser.error(f"no part is called {unknown[0]}; choose from {', '.join(PARTS)}")
    if not 0 < options.scale <= 1000:
        parser.error("--scale must be above 0, and 1,000 at most")
    study = Study(options.data, options.work.resolve(), options.scale, options.default_pairs)
    for name in options.parts or PARTS:
        try:
            result = PARTS[name](study)
        except (MedspanError, OSError) as error:
            sys.exit(f"Error: {error}")
        print(f"\n## {name}\n\n{result}\n", flush=True)
        if options.scale == 1:
            replace_marked(PAGE, name, result)


if __name__ == "__main__":
    main()
