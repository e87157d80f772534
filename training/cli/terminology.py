"""`medspan-train terminology`, `annotate` and `analyser`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.console import stdout
from app.errors import InvalidInput
from app.shipped_files import MODELS_DIR
from training.cli.options import Out, announce

if TYPE_CHECKING:
    from app.text.terminology import Terminology

TerminologyOption = Annotated[Path, typer.Option(help="A terminology bundle.", show_default="the shipped one")]
DEFAULT_TERMINOLOGY = MODELS_DIR / "mesh-hgnc"


def terminology(
    out: Out,
    files: Annotated[
        list[Path] | None,
        typer.Argument(
            help="MRCONSO.RRF and MRSTY.RRF, MeSH XML, OBO or two-column tables.", exists=True, dir_okay=False
        ),
    ] = None,
    mesh_hgnc: Annotated[
        Path | None, typer.Option(help="A folder with the MeSH and HGNC tables.", exists=True, file_okay=False)
    ] = None,
    licence: Annotated[str, typer.Option(help="Recorded in the manifest.")] = "The terms of its sources",
) -> None:
    """Compile vocabularies into a terminology bundle."""
    from training.bundles import check_destination, write_bundle
    from training.terminology.compiler import compile_terminology
    from training.terminology.formats import read_vocabularies
    from training.terminology.mesh_hgnc import read_mesh_hgnc

    if not files and not mesh_hgnc:
        raise InvalidInput("no_vocabulary", "Name the vocabulary files, or a folder with --mesh-hgnc.")
    check_destination(out)
    entries = [*read_vocabularies(files or []), *(read_mesh_hgnc(mesh_hgnc) if mesh_hgnc else [])]
    content, counts = compile_terminology(entries)
    sources = [path.name for path in files or []] + (["MeSH", "HGNC"] if mesh_hgnc else [])
    write_bundle(out, content, stage="terminology", licence=licence, training_data=sources, config=counts)
    stdout.print(f"Wrote {counts['concepts']:,} concepts under {counts['keys']:,} names to {out}")


def annotate(
    files: Annotated[list[Path], typer.Argument(help="BioASQ, SQuAD or MRQA files.", exists=True, dir_okay=False)],
    out: Annotated[Path, typer.Option(help="The SQuAD JSON file to write.")],
    terminology: TerminologyOption = DEFAULT_TERMINOLOGY,
) -> None:
    """Mark every mention of each gold answer. It includes variants, and writes SQuAD JSON."""
    from training import annotation
    from training.files import check_apart, read_questions

    check_apart(out, files)
    questions = read_questions(files)
    annotated = annotation.annotate(questions, _open_terminology(terminology))
    out.parent.mkdir(parents=True, exist_ok=True)
    out.write_text(json.dumps(annotated, ensure_ascii=False), encoding="utf-8")
    paragraphs = [paragraph for article in annotated["data"] for paragraph in article["paragraphs"]]
    exact = [answer["exact"] for paragraph in paragraphs for answer in paragraph["qas"][0]["answers"]]
    stdout.print(
        f"Wrote {sum(exact):,} exact and {len(exact) - sum(exact):,} variant mentions "
        f"for {len(annotated['data']):,} of {len(questions):,} questions to {out}"
    )


def analyser(
    data: Annotated[Path, typer.Argument(help="The data folder.", exists=True, file_okay=False)],
    out: Out,
    terminology: TerminologyOption = DEFAULT_TERMINOLOGY,
) -> None:
    """Train the question analyser. It reads the data folder's question-types, bioasq, vectors and pubmed."""
    from training.analyser.train import train_analyser

    announce(train_analyser(data, _open_terminology(terminology), out))


def _open_terminology(folder: Path) -> "Terminology":
    from app.inference.bundle import Bundle
    from app.text.terminology import Terminology

    return Terminology(Bundle.open(folder).file)
