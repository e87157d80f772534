"""A model bundle: a folder with a manifest and the files that it lists."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from app.errors import InvalidInput

FORMAT_VERSION = 1
MANIFEST_FILE = "manifest.json"
GRAPH_FILE = "model.onnx"
TOKENIZER_FILE = "tokenizer.json"
WEIGHTS_FILE = "weights.safetensors"


class HubWeights(BaseModel, frozen=True):
    """The safetensors file on the model hub that fills a weightless graph."""

    model: str
    revision: str
    sha256: str


class Manifest(BaseModel, frozen=True):
    format_version: int = FORMAT_VERSION
    stage: str
    base: HubWeights | None = None
    checksums: dict[str, str]
    licence: str
    training_data: list[str] = []
    scores: dict[str, float] = {}
    config: dict[str, Any] = {}


class _Version(BaseModel):
    format_version: int


def file_checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@dataclass(frozen=True)
class Bundle:
    folder: Path
    manifest: Manifest

    @classmethod
    def open(cls, folder: Path) -> "Bundle":
        try:
            raw = (folder / MANIFEST_FILE).read_bytes()
            version = _Version.model_validate_json(raw).format_version
            if version > FORMAT_VERSION:
                raise InvalidInput(
                    "bundle_too_new", f"{folder} has bundle format {version}: upgrade medspan to use it."
                )
            return cls(folder, Manifest.model_validate_json(raw))
        except (OSError, ValidationError) as error:
            raise InvalidInput(
                "not_a_bundle", f"{folder} has no valid {MANIFEST_FILE}. Bundles are written by medspan-train."
            ) from error

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def fingerprint(self) -> str:
        """Changes with anything that changes the model's output, and with nothing else."""
        identity = self.manifest.model_dump_json(include={"base", "checksums", "config"})
        return hashlib.sha256(identity.encode()).hexdigest()[:16]

    @property
    def graphs(self) -> list[str]:
        return [name for name in self.manifest.checksums if name.endswith(".onnx")]

    def file(self, name: str) -> Path:
        """A listed file, once its checksum is confirmed."""
        path = self.folder / name
        if not path.is_file() or file_checksum(path) != self.manifest.checksums.get(name):
            raise InvalidInput("bundle_damaged", f"{path} is missing or damaged. Copy or export the bundle again.")
        return path
