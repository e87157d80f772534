"""Which bundle serves each stage: its setting, else the user's saved choice, else the shipped default."""

from pathlib import Path

from app.errors import InvalidInput, NotFound
from app.inference.bundle import MANIFEST_FILE, Bundle
from app.settings import Settings
from app.shipped_files import MODELS_DIR

DEFAULT_BUNDLES = {
    "reader": "tinyroberta-bioasq",
    "reranker": "answer-reranker",
    "terminology": "mesh-hgnc",
    "analyser": "question-analyser",
    "selector": "feature-selector",
    "classifier": "question-kinds",
    "lister": "list-scorer",
    "summariser": "sentence-summariser",
    "judge": "flan-t5-yes-no",
    "tagger": "answer-tagger",
    "generator": "flan-t5-questions",
}


def shipped_bundles() -> list[Bundle]:
    return [Bundle.open(manifest.parent) for manifest in sorted(MODELS_DIR.glob(f"*/{MANIFEST_FILE}"))]


def find_bundle(name_or_folder: str) -> Bundle:
    for folder in (MODELS_DIR / name_or_folder, Path(name_or_folder).expanduser()):
        if folder.is_dir():
            return Bundle.open(folder.resolve())
    names = ", ".join(bundle.name for bundle in shipped_bundles())
    raise NotFound(
        "bundle_not_found",
        f"{name_or_folder} is neither a folder nor a shipped bundle ({names}). "
        "`medspan-train export` makes a bundle of a hub model, and `medspan models use` chooses one.",
    )


def active_bundle(stage: str, settings: Settings) -> Bundle:
    choice = _choice_file(stage, settings)
    setting = getattr(settings, stage)
    name = setting or (choice.read_text("utf-8") if choice.exists() else DEFAULT_BUNDLES[stage])
    try:
        bundle = find_bundle(name)
    except NotFound as error:
        if setting:
            raise NotFound(error.code, f"MEDSPAN_{stage.upper()}: {error}") from None
        raise NotFound(
            error.code,
            f"The {stage} that `medspan models use` chose, {name}, is gone. "
            f"`medspan models use {DEFAULT_BUNDLES[stage]}` goes back to the default.",
        ) from None
    if bundle.manifest.stage != stage:
        raise InvalidInput("wrong_stage", f"{name} is a {bundle.manifest.stage} bundle, so it cannot be the {stage}.")
    return bundle


def save_choice(bundle: Bundle, settings: Settings) -> None:
    """A shipped bundle is saved by name, so that the choice survives an upgrade that moves it."""
    choice = _choice_file(bundle.manifest.stage, settings)
    choice.parent.mkdir(parents=True, exist_ok=True)
    choice.write_text(bundle.name if bundle.folder.parent == MODELS_DIR else str(bundle.folder), "utf-8")


def _choice_file(stage: str, settings: Settings) -> Path:
    return settings.data_dir / "chosen-models" / stage
