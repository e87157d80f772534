"""What the two commands share: output streams, and one clear line for a user's mistake."""

import sys
from collections.abc import Callable

from rich.console import Console

from app.errors import MedspanError

# Markup stays off: documents and file names contain square brackets.
stdout = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
stderr = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)


def run_command(command: Callable[[], object]) -> None:
    try:
        command()
    except (MedspanError, OSError) as error:
        stderr.print(f"Error: {error}")
        sys.exit(1)
