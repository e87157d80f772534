"""`medspan generate-qa`: question-answer pairs from a whole collection."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from app.cli.console import print_json, progress_bar, stdout
from app.cli.output import Overwrite, format_for, keep_existing, written_whole


def generate_qa(
    out: Annotated[Path, typer.Option(help="Ends in .json (SQuAD), .jsonl or .csv.", dir_okay=False)],
    collection: Annotated[str | None, typer.Option(help="If left out: `default`, or the only collection.")] = None,
    max_pairs: Annotated[int, typer.Option(min=1, max=1000, help="For each document.")] = 5,
    generator: Annotated[str | None, typer.Option(help="`rules`, `cloze`, or an installed bundle's name.")] = None,
    pruning: Annotated[Literal["binary", "biomedical"], typer.Option(case_sensitive=False)] = "binary",
    seed: Annotated[int, typer.Option(min=0)] = 0,
    limit: Annotated[int | None, typer.Option(min=1, max=10**9, help="Stop after this many documents.")] = None,
    overwrite: Overwrite = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the counts as JSON.")] = False,
) -> None:
    """Write question-answer pairs from a collection.

    Run the same command again to resume it.
    """
    from app.service import Service
    from app.settings import Settings
    from app.synthesis.files import FORMATS
    from app.synthesis.journal import Journal, run_name
    from app.synthesis.records import Options

    file_format = format_for(out, FORMATS)
    keep_existing(out, overwrite)
    options = Options(max_pairs, generator, pruning, seed)
    with Service(Settings()) as service:
        source = service.library.collection(service.library.resolve(collection))
        journal = Journal(service.settings, run_name(service.settings, options, source, limit))
        with written_whole(out) as file:
            synthesiser = service.synthesisers.get(generator)
            with progress_bar("Writing pairs", min(source.documents, limit or source.documents)) as update:
                for tally in journal.fill(synthesiser, service.library.documents(source.name), options, limit):
                    update(tally.documents)
            file.writelines(piece.encode() for piece in file_format.pieces(journal.harvests()))
    journal.delete()
    if as_json:
        print_json({"out": str(out), **tally.report()})
        return
    stdout.print(f"Wrote {tally.pairs:,} pairs from {tally.documents:,} documents to {out}.")
    if tally.dropped:
        stdout.print("Dropped: " + ", ".join(f"{count:,} {reason}" for reason, count in tally.dropped.most_common()))
