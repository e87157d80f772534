"""Turns a PDF's printed lines back into prose: running heads out, lines joined, line-end hyphens mended."""

import re
from collections import Counter

from app.corpus.formats.outline import Outline

_WORD = re.compile(r"\w+(?:-\w+)*")
_BROKEN = re.compile(r"(?<![\w-])([\w-]*\w)[-‐\xad]$")
# What decides when the document writes a broken word nowhere else.
_COMPOUND_HEADS = re.compile(
    r"double|single|long|short|high|low|well|self|wild|follow|cross|half|first|second|non|two|three"
    r"|(?:twen|thir|for|fif|six|seven|eigh|nine)ty"
)
_COMPOUND_TAILS = re.compile(
    r"dependent|independent|induced|mediated|related|associated|based|specific|derived|binding|controlled|treated"
    r"|free|like|positive|negative|resistant|deficient|sensitive|linked|type|term|dose|risk|cell|blind|label|null"
    r"|containing|threatening|acting|group|sided|week|month|year|hour"
)
_PREFIXES = re.compile(r"in|un|inter|cor|pre|re|dis|sub|over|under|hyper|hypo|sero|pheno|geno|haplo|proto|iso|karyo")


def reflow(pages: list[list[str]]) -> Outline:
    pages = _without_running_lines(pages)
    lines = [(number, line) for number, page in enumerate(pages, 1) for line in page]
    words = {word.lower() for _, line in lines for word in _WORD.findall(line)}
    # A fragment at either end of a break is no evidence that it is a word.
    inner = {word.lower() for _, line in lines for word in _WORD.findall(line)[1:-1]}
    usual = [sorted(map(len, page))[len(page) // 2] if page else 0 for page in pages]
    outline = Outline()
    gap = ""
    for (number, line), (_, following) in zip(lines, [*lines[1:], (0, "")], strict=False):
        broken, rest = _BROKEN.search(line[-80:]), _WORD.match(following)
        if broken and rest:
            kept = line[-1] != "\xad" and _is_real_hyphen(broken[1], rest[0], words, inner)
            line, next_gap = line[:-1] + "-" * kept, " " if kept and rest[0] in ("and", "or") else ""
        elif broken and re.match(r"-[^\W\d]", following):
            # Some typesetters repeat a real hyphen on the next line.
            line, next_gap = line[:-1], ""
        elif len(line) < 0.7 * usual[number - 1] and not following[:1].islower():
            next_gap = "\n\n"
        else:
            next_gap = " "
        outline.add(line.replace("\xad", ""), page=number, gap=gap)
        gap = next_gap
    return outline


def _is_real_hyphen(before: str, after: str, words: set[str], inner: set[str]) -> bool:
    left, right = before.rpartition("-")[2], after.partition("-")[0]
    if not (left + right).isalpha():
        return True
    joined, hyphenated = f"{before}{after}".lower(), f"{before}-{after}".lower()
    if (joined in words) != (hyphenated in words):
        return hyphenated in words
    if not right.islower() or len(before) == 1 or not (left.islower() or left[1:].islower()):
        return True
    left = left.lower()
    if _PREFIXES.fullmatch(left):
        return right in ("and", "or")
    both_words = (
        min(len(left), len(right)) > 3 and right not in ("over", "more", "less", "while") and {left, right} <= inner
    )
    head = _COMPOUND_HEADS.fullmatch(left) and not re.fullmatch(r"er|ered|est|ly|ing|ed|ary", right)
    return bool(both_words or head or _COMPOUND_TAILS.fullmatch(right) or right == "and")


def _without_running_lines(pages: list[list[str]]) -> list[list[str]]:
    """Drops a line that recurs at the top or foot of most pages, the same but for the page's number."""

    def shapes(index: int, page: list[str]) -> dict[int, set[tuple[str, int]]]:
        edges = {0, 1, len(page) - 2, len(page) - 1} if len(page) > 4 else {0, len(page) - 1} if len(page) > 1 else ()
        return {position: _shapes(page[position], index) for position in edges}

    edges = [shapes(index, page) for index, page in enumerate(pages)]
    counts = Counter(shape for page in edges for shape in set().union(*page.values()))
    running = {shape for shape, count in counts.items() if count >= max(3, 0.4 * len(pages))}
    return [
        [
            line
            for position, line in enumerate(page)
            if not running & edge.get(position, set()) or index == 0 == position
        ]
        for index, (page, edge) in enumerate(zip(pages, edges, strict=True))
    ]


def _shapes(line: str, page_index: int) -> set[tuple[str, int]]:
    """The line itself, and the line with each number that could be counting pages taken out."""
    numbers = re.finditer(r"\b[0-9]{1,5}\b", line) if len(line) < 200 else ()
    return {(line, 0)} | {(f"{line[: n.start()]}\0{line[n.end() :]}", int(n[0]) - page_index) for n in numbers}
