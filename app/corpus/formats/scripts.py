"""Superscripts and subscripts as plain text."""

import re

_RAISED = str.maketrans("0123456789+-−–", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻")
_STYLE_TAG = re.compile(r"</?(?:jats:)?(?:i|b|em|strong|italic|bold|sc|scp|span(?: [^<>]*)?)>")
_BLOCK_TAG = re.compile(r"(?:</?(?:jats:)?(?:p|sec|title|h[1-6]|br ?/?)>\s*)+")
_SCRIPT_TAG = re.compile(r"<((?:jats:)?(?:sup|sub|inf))>([^<>]*)</\1>")


def script(mark: str, text: str, before: str) -> str:
    """A superscript (`^`) or subscript (`_`) as people type it: `10^6`, `m²`, `CD4+`, `BRAF^V600E`, `CO2`."""
    core = text.strip()
    after_digit = before[-1:].isdigit()
    if mark == "_":
        written = f"_{core}" if after_digit and core[:1].isdigit() else core
    elif re.fullmatch(r"\W*|st|nd|rd|th", core):
        written = core
    elif re.fullmatch(r"[0-9+\-−–,]+", core) and not after_digit:
        written = core.translate(_RAISED)
    else:
        written = f"^({core})" if " " in core else f"^{core}"
    return written + " " if text[-1:] == " " else written


def untagged(text: str) -> str:
    """Reference managers leave a few tags in titles and abstracts, among bare `<` signs that no parser would keep."""
    if "</" not in text:
        return text
    text = _BLOCK_TAG.sub(" ", _STYLE_TAG.sub("", text))

    def written(tag: re.Match[str]) -> str:
        return script("^" if tag[1].endswith("sup") else "_", tag[2], text[tag.start() - 1 : tag.start()])

    return _SCRIPT_TAG.sub(written, text).strip()
