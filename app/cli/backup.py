"""`medspan backup` and `medspan restore`."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from app.cli.collections import size_of
from app.cli.console import progress_bar, stdout
from app.cli.output import Overwrite, keep_existing
from app.errors import Outage


def backup(
    file: Annotated[Path, typer.Argument(dir_okay=False, help="The file to write.")],
    overwrite: Overwrite = False,
) -> None:
    """Copy every collection and job into one file. A server may go on writing meanwhile."""
    from app.corpus.backup import back_up
    from app.corpus.library import Library
    from app.settings import Settings

    keep_existing(file, overwrite)
    settings = Settings()
    with closing(Library(settings)) as library, progress_bar("Backing up", 1) as watch:
        copied = back_up(settings, library, file, watch)
    for collection in copied:
        stdout.print(f"{collection.name}: {size_of(collection)}")
    stdout.print(f"Backed up {library.database.place} to {file}.")


def restore(
    file: Annotated[Path, typer.Argument(dir_okay=False, help="Written by `medspan backup`.")],
    replace: Annotated[bool, typer.Option("--replace", help="Delete every collection and job there is.")] = False,
) -> None:
    """Load a backup into an empty store, and index it. The store may be SQLite or PostgreSQL."""
    from app.corpus import backup
    from app.corpus.library import Library
    from app.settings import Settings

    settings = Settings()
    with closing(Library(settings)) as library:
        library.check()
        with progress_bar("Restoring", 1) as watch:
            restored = backup.restore(settings, library, file, replace, watch)
        try:
            for collection in restored:
                with progress_bar(f"Indexing {collection.name}"):
                    library.catch_up(collection.name)
                stdout.print(f"{collection.name}: {size_of(collection)}")
            while library.tidy():
                pass
        except Outage as error:
            raise Outage(error.code, f"{error} The documents are restored: finish with `medspan reindex`.") from error
    stdout.print(f"Restored {file} to {library.database.place}.")
