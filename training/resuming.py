"""Where unfinished work is kept, and under which name."""

import hashlib
import pickle
from pathlib import Path
from types import SimpleNamespace

from app.settings import Settings


def checkpoint_folder(settings: Settings | None = None) -> Path:
    return (settings or Settings()).cache_dir / "checkpoints"


def checkpoint_file(folder: Path, *recipe: object) -> Path:
    """Named after everything that shapes the run, so that a changed run never resumes an old one."""
    digest = hashlib.sha256()
    pickler = pickle.Pickler(SimpleNamespace(write=digest.update), protocol=5)
    pickler.fast = True  # without its memo, equal values give equal bytes
    pickler.dump(recipe)
    return folder / f"{digest.hexdigest()[:16]}.pt"
