"""What the commands share: options, and what they print at the end."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.console import stdout
from app.errors import InvalidInput

if TYPE_CHECKING:
    from app.inference.bundle import Bundle
    from app.text.terminology import Terminology

Files = Annotated[list[Path], typer.Argument(help="BioASQ, SQuAD or MRQA files, or reviewed pairs.")]
Out = Annotated[Path, typer.Option(help="The bundle's folder.")]
Abstracts = Annotated[
    Path | None, typer.Option(help="The folder with pubmed/ and bioasq/, to learn from retrieved abstracts too.")
]
Count = Annotated[int, typer.Option(min=1)]
Minutes = Annotated[float | None, typer.Option(min=0.01, help="End the training after this long.")]
Seed = Annotated[int, typer.Option(min=0, max=2**32 - 1)]


def refuse_options(needed: str, **given: object) -> None:
    """An option that would do nothing is a mistake worth hearing of before hours of training."""
    for name in (name for name, value in given.items() if value):
        raise InvalidInput("option_unused", f"--{name.replace('_', '-')} applies only to {needed}.")


def terminology_in_use() -> "Terminology":
    from app.inference.catalogue import active_bundle
    from app.settings import Settings
    from app.text.terminology import Terminology

    return Terminology(active_bundle("terminology", Settings()).file)


def announce(bundle: "Bundle") -> None:
    for name, score in bundle.manifest.scores.items():
        stdout.print(f"{name}: {score:.3g}")
    stdout.print(f"Wrote {bundle.folder}. Serve it with: medspan models use {shlex.quote(str(bundle.folder))}")
