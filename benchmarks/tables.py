"""Markdown tables, and the marked places in the docs that hold them."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def duration(seconds: float) -> str:
    """To two figures or more."""
    value, unit = (seconds, "s") if seconds >= 1 else (seconds * 1000, "ms")
    return f"{value:.{(value < 10) + (value < 1)}f} {unit}"


def replace_marked(page: Path, name: str, content: str) -> None:
    """Rewrites what stands between `<!-- name -->` and `<!-- /name -->`, adding the marks if the page lacks them."""
    opening, closing = f"<!-- {name} -->", f"<!-- /{name} -->"
    block = f"{opening}\n{content}\n{closing}"
    text = page.read_text(encoding="utf-8")
    text, found = re.subn(f"{re.escape(opening)}.*?{re.escape(closing)}", lambda _: block, text, flags=re.DOTALL)
    page.write_text(text if found else f"{text}\n{block}\n", encoding="utf-8")
