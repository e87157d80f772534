"""The line under each table that says how and where it was measured."""

import os
import platform
import re
from importlib.metadata import version
from pathlib import Path

from app.inference.cores import usable_cores
from app.inference.devices import choose_device
from app.settings import Settings
from benchmarks.server import MODEL_SETTINGS


def provenance(suite: str) -> str:
    settings = Settings()
    device = choose_device(settings.device, settings.precision)
    # A reader may be a folder, whose path means nothing on another machine.
    variables = "".join(f"{name}={Path(os.environ[name]).name} " for name in MODEL_SETTINGS if os.environ.get(name))
    return (
        f"`{variables}python -m benchmarks DATA {suite}` on {usable_cores()} cores of {_processor()}; "
        f"medspan {version('medspan')} on {device.provider} ({device.precision}), Python {platform.python_version()}."
    )


def _processor() -> str:
    details = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.+)", details.read_text()) if details.exists() else None
    return named[1] if named else platform.machine()
