"""Where the bundles and migrations are: inside the package in a wheel, beside it in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
_ROOT = _PACKAGE / "shipped" if (_PACKAGE / "shipped").is_dir() else _PACKAGE.parent

MODELS_DIR = _ROOT / "models"
MIGRATIONS_DIR = _ROOT / "alembic"
