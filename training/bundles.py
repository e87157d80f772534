"""Writing bundles."""

import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from app.errors import InvalidInput
from app.inference.bundle import MANIFEST_FILE, Bundle, Manifest, file_checksum

MODEL_CARD = "README.md"


def check_destination(folder: Path) -> None:
    """Call before long work: only a bundle or an empty folder may be written over."""
    if folder.is_file() or (folder.is_dir() and any(folder.iterdir())):
        try:
            Bundle.open(folder)
        except InvalidInput:
            raise InvalidInput("destination_in_use", f"{folder} exists and is not a bundle. Name a new one.") from None


def write_bundle(folder: Path, files: Mapping[str, bytes], **manifest_fields: Any) -> Bundle:
    """Write `files` and their manifest. A model card already in the folder is kept."""
    check_destination(folder)
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        staged = Path(scratch)
        for name, content in files.items():
            (staged / name).write_bytes(content)
        manifest = Manifest(checksums={name: file_checksum(staged / name) for name in sorted(files)}, **manifest_fields)
        (staged / MANIFEST_FILE).write_text(manifest.model_dump_json(indent=2) + "\n", encoding="utf-8")
        for name in [*files, MANIFEST_FILE]:
            shutil.move(staged / name, folder / name)
    if not (folder / MODEL_CARD).exists():
        (folder / MODEL_CARD).write_text(_model_card(folder.name, manifest), encoding="utf-8")
    return Bundle(folder, manifest)


def _model_card(name: str, manifest: Manifest) -> str:
    base = f" built on `{manifest.base.model}`" if manifest.base else ""
    return (
        f"# {name}\n\nA medspan {manifest.stage} bundle{base}. "
        f"Its licence, training data and measured scores are in `{MANIFEST_FILE}`.\n"
    )
