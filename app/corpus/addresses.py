"""What the two servers' settings share: URLs as people paste them, and clients that come in an extra."""

import re
from importlib import import_module
from typing import Any
from urllib.parse import unquote

from app.errors import InvalidInput

# The password runs to the last @, as people paste theirs unescaped. An @ after `?name=` belongs to an option.
_CREDENTIALS = re.compile(r"(?<=://)([^:/?]*)(?::((?:(?!\?\w+=).)*))?@")


def split_credentials(url: str) -> tuple[str, str | None, str | None]:
    """The URL without them, the user and the password."""
    if not (found := _CREDENTIALS.search(url)):
        return url, None, None
    return url[: found.start()] + url[found.end() :], unquote(found[1]) or None, found[2] and unquote(found[2])


def import_client(module: str, extra: str, setting: str) -> Any:
    try:
        return import_module(module)
    except ImportError:
        detail = f'{setting} needs the `{extra}` extra. In medspan\'s checkout, run: pip install ".[{extra}]"'
        raise InvalidInput("extra_missing", detail) from None
