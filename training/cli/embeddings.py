"""`medspan-train embeddings` and `word2vec`."""

from pathlib import Path
from typing import Annotated

import typer

from app.cli.console import stdout
from app.errors import InvalidInput
from training.cli.options import Count, Seed

Out = Annotated[Path, typer.Option(help="The vectors' file: word2vec text, gzipped if it ends in .gz.", dir_okay=False)]


def embeddings(
    general: Annotated[
        Path, typer.Option(help="General vectors: GloVe or word2vec, text or binary, plain or gzipped.")
    ],
    domain: Annotated[Path, typer.Option(help="Your domain's vectors, in any of those formats and of any size.")],
    out: Out,
    rank: Annotated[int | None, typer.Option(min=1, help="The dimensions to keep; by default half of both.")] = None,
    max_words: Annotated[int | None, typer.Option(min=1, help="Read only each file's first words.")] = None,
    neighbours: Annotated[list[str] | None, typer.Option(help="A word to show the neighbours of. Repeatable.")] = None,
) -> None:
    """Project general and domain word vectors into one space."""
    from training.embeddings.files import read_vectors, write_vectors
    from training.embeddings.neighbours import report, sample_words
    from training.embeddings.projection import join
    from training.files import check_apart

    check_apart(out, [general, domain])
    spaces = {"general": read_vectors(general, max_words), "domain": read_vectors(domain, max_words)}
    joined = join(*spaces.values())
    rank = rank or joined.vectors.matrix.shape[1] // 2
    spaces |= {"concatenated": joined.vectors, "projected": joined.project(rank)}
    write_vectors(spaces["projected"], out)
    for line in report(spaces, neighbours or sample_words(joined)):
        stdout.print(line)
    stdout.print(
        f"Wrote {len(joined.vectors.words):,} vectors of {rank} dimensions to {out}: "
        f"{(~joined.in_domain).sum():,} words had only a general vector and {(~joined.in_general).sum():,} only a "
        "domain one."
    )


def word2vec(
    out: Out,
    files: Annotated[
        list[Path] | None, typer.Argument(help="Any files or folders that `medspan ingest` reads.")
    ] = None,
    collection: Annotated[str | None, typer.Option(help="Without files: `default`, or the only collection.")] = None,
    dimensions: Annotated[int, typer.Option(min=1, max=10_000)] = 100,
    epochs: Count = 10,
    min_count: Annotated[int, typer.Option(min=1, help="Rarer words get no vector.")] = 3,
    threads: Annotated[int, typer.Option(min=1, help="More are faster, but no two runs are then alike.")] = 1,
    seed: Seed = 0,
) -> None:
    """Train domain word vectors on a collection or on files."""
    from contextlib import ExitStack

    from app.service import Service
    from app.settings import Settings
    from training.embeddings.files import write_vectors
    from training.embeddings.word2vec import train_word2vec
    from training.files import check_apart, read_documents

    if files and collection:
        raise InvalidInput("files_or_collection", "Give files or --collection, not both.")
    check_apart(out, files or [])

    with ExitStack() as stack:
        if files:
            documents = read_documents(files)
        else:
            library = stack.enter_context(Service(Settings())).library
            documents = library.documents(library.resolve(collection))
        vectors = train_word2vec(documents, dimensions, epochs, min_count, seed, threads)
    write_vectors(vectors, out)
    stdout.print(f"Wrote {len(vectors.words):,} vectors to {out}. Use them as --domain in `medspan-train embeddings`.")
