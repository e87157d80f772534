"""`python -m benchmarks.kamath DATA --vectors FILE --work FOLDER [EXPERIMENT...]` trains and tests Kamath's models.

It prints each table of docs/kamath.md. Run it again to resume: the work folder keeps all that is finished.
"""

import argparse
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from app.errors import MedspanError
from app.inference.bundle import file_checksum
from benchmarks.kamath import bioasq, trecqa
from benchmarks.kamath.study import Study
from benchmarks.tables import replace_marked

PAGE = Path(__file__).parents[2] / "docs" / "kamath.md"
EXPERIMENTS: dict[str, Callable[[Study], str]] = {
    "adaptation": bioasq.adaptation,
    "pretraining": bioasq.pretraining,
    "variants": bioasq.variants,
    "selection": trecqa.selection,
    "extraction": trecqa.extraction,
    "pspr-reranked": bioasq.pspr_reranked,
    "default-reranked": bioasq.default_reranked,
}


def main() -> None:
    options = _parse_arguments()
    # Other vectors or another scale make other models, so they get a folder of their own.
    work = options.work.absolute() / f"{file_checksum(options.vectors)[:8]}-scale-{options.scale}"
    study = Study(options.data, work, options.vectors, options.scale)
    experiments = EXPERIMENTS | {"pretraining": partial(bioasq.pretraining, more_sets=options.pretrain)}
    for name in options.experiments or experiments:
        try:
            result = experiments[name](study)
        except MedspanError as error:
            sys.exit(f"Error: {error}")
        print(f"\n## {name}\n\n{result}\n", flush=True)
        if options.write:
            replace_marked(PAGE, name, result)


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.kamath", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder described in docs/benchmarks/data.md")
    parser.add_argument("experiments", nargs="*", help=f"any of {', '.join(EXPERIMENTS)}; all by default")
    parser.add_argument("--vectors", type=Path, required=True, help="what `medspan-train embeddings` wrote")
    parser.add_argument("--work", type=Path, required=True, help="where bundles, checkpoints and readings are kept")
    parser.add_argument("--scale", type=int, default=1, metavar="N", help="train each recurrent model N times as long")
    parser.add_argument(
        "--pretrain", type=Path, action="append", default=[], help="another SQuAD or MRQA set to compare; repeatable"
    )
    parser.add_argument("--write", action="store_true", help="also rewrite the tables in docs/kamath.md")
    options = parser.parse_intermixed_args()
    if not options.data.is_dir():
        parser.error(f"{options.data} is not a folder")
    if missing := [path for path in (options.vectors, *options.pretrain) if not path.is_file()]:
        parser.error(f"{missing[0]} is not a file")
    if unknown := [name for name in options.experiments if name not in EXPERIMENTS]:
        parser.error(f"no experiment is called {unknown[0]}; choose from {', '.join(EXPERIMENTS)}")
    if options.scale < 1:
        parser.error("--scale must be at least 1")
    return options


if __name__ == "__main__":
    main()
