"""Inline markup as plain text that means the same: 10<sup>6</sup> is `10^6`, never `106`."""

import re

from lxml.etree import _Element as Element

from app.corpus.formats.scripts import script

_SEPARATE = {"br", "break", "p", "div", "li", "list-item", "title", "label", "td", "th"}
_MATH_SCRIPTS = {"msup": "^", "msub": "_", "msubsup": "_^", "mover": "^", "munder": "_", "munderover": "_^"}


def tag_of(element: Element) -> str:
    return element.tag.rpartition("}")[2].rpartition(":")[2] if isinstance(element.tag, str) else ""


def text_of(element: Element | None) -> str:
    """All the text inside an element, on one line."""
    if element is None:
        return ""
    if not len(element):
        return one_line(element.text or "")
    pieces: list[str] = []
    _append_content(element, pieces)
    return one_line("".join(pieces))


def one_line(text: str) -> str:
    """Closes up layout whitespace. No-break and thin spaces are the author's, and stay."""
    if "\n" in text or "  " in text or "\t" in text or "\r" in text:
        text = re.sub(r"[ \t\r\n]+", " ", text)
    return text.strip()


def append_inline(element: Element, pieces: list[str]) -> None:
    """Adds an element's text, but not its tail. `pieces` holds what came before, and never an empty string."""
    tag = tag_of(element)
    text = ""
    if tag in ("sup", "sub"):
        inner: list[str] = []
        _append_content(element, inner)
        text = script("^" if tag == "sup" else "_", "".join(inner), pieces[-1] if pieces else "")
    elif tag == "math":
        text = _math(element)
    elif tag == "tex-math":
        text = (element.text or "").split(r"\begin{document}")[-1].split(r"\end{document}")[0].strip("$ \n")
    elif tag == "alternatives" and (forms := element.findall("{*}math") or element.findall("tex-math")):
        append_inline(forms[0], pieces)
    elif tag in _SEPARATE:
        pieces.append(" ")
        _append_content(element, pieces)
        text = " "
    elif tag:
        _append_content(element, pieces)
    if text:
        pieces.append(text)


def _append_content(element: Element, pieces: list[str]) -> None:
    if element.text:
        pieces.append(element.text)
    for child in element:
        append_inline(child, pieces)
        if child.tail:
            pieces.append(child.tail)


def _math(element: Element) -> str:
    tag = tag_of(element)
    if tag in ("", "annotation", "annotation-xml", "mphantom"):
        return ""
    if tag == "mspace":
        return " "
    terms = [_math(child) for child in element]
    if not terms:
        return (element.text or "").strip(" \t\n\u2061\u2062") or " " * (tag == "mtext")
    if tag in _MATH_SCRIPTS:
        scripts = zip(_MATH_SCRIPTS[tag], terms[1:], strict=False)
        return terms[0] + "".join(script(mark, _grouped(term), terms[0]) for mark, term in scripts)
    if tag == "mfrac":
        return "/".join(map(_grouped, terms))
    if tag == "msqrt":
        return "√" + _grouped("".join(terms))
    if tag == "mroot":
        return f"{_grouped(terms[0])}^(1/{terms[-1]})"
    if tag == "mfenced":
        return element.get("open", "(") + element.get("separators", ",")[:1].join(terms) + element.get("close", ")")
    return {"mtable": "; ", "mtr": " "}.get(tag, "").join(terms)


def _grouped(term: str) -> str:
    return f"({term})" if re.search(r"\w\s*[-−+×·/=]\s*\S", term) else term
