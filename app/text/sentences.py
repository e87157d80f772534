"""Sentence boundaries in biomedical prose."""

import re
from collections.abc import Iterator

MAX_SENTENCE_CHARACTERS = 700
_LONGEST_WHOLE_QUESTION = 300

_GAP = re.compile(
    r"""[.!?](?<![.!?]{2})[.!?]*["'’”)\]]*(?:\[[\d,\s–-]{1,40}\])?(\s+)  # end marks, closers, a citation
      | \.(?<=[a-z)\]]{2}\.)()(?=[A-Z]{5,}[A-Z ,]{0,30}:)  # a section label glued to the last sentence
      | (\n[^\S\n]*\n\s*)                              # a blank line
      | (\n)(?=[A-Z][A-Z ,]{3,40}:|[-*•]\ |\#+\ )      # a line that opens with a label, bullet or heading
    """,
    re.VERBOSE,
)
_NEVER_LAST = re.compile(
    r"(?<![\w.])(?:[eE]\.g|[iI]\.e|vs|cf|viz|approx|Dr|Drs|Mr|Mrs|Prof|St|Figs?|figs?|Eqs?|Refs?|Suppl|subsp|var|U\.S)\.$"
)
# Before a number or a bracket these are abbreviations; before a capital they end a sentence too.
_ABBREVIATION = re.compile(r"(?<!\w)(?:al|ca|[Nn]os?|[Vv]ol|pp?|c|spp?|etc|Inc|Ltd|Co|min|max|(?:\w\.)+\w)\.$")
# Lower-case openings such as "mRNA", "p53" and "β-catenin" do start sentences; "coli" does not.
_ORDINARY_WORD = re.compile(r"\(?[a-z]+(?:[-'’][a-z]+)*(?![\w-])|[,;:]")
_INITIALS = re.compile(r"(?:[A-Z]\. |(?<=[a-z,] )[A-Z][a-z]+ )[A-Z]\.$")
_NAMED_BY_LETTER = re.compile(
    r"(?i:vitamin|hepatitis|protein|kinase|factor|type|group|grade|class|phase|stage|influenza|ha?emophilia) [A-Z]\.$"
)
_REFERS_BACK = re.compile(
    r"(?:\w+(?: \w+)?, )?(?:it(?! (?:is|was|has been) \w+ (?:that|to|whether))"
    r"|its|they|their|such|the (?:latter|former)"
    r"|(?:this|these)(?! (?:study|studies|review|paper|article|report|work|results|findings|data)\b)"
    r"|the (?:drug|agent|compound|gene|protein|enzyme|disease|disorder|syndrome|condition|virus|vaccine|antibody))\b",
    re.IGNORECASE,
)
_QUESTION_OPENING = re.compile(r"\b(?:Which|What|Who|Where|When|How)\b.*", re.DOTALL)


def split_sentences(text: str) -> list[tuple[int, int]]:
    """Start and end offsets, without surrounding space. A run-on longer than the limit comes in pieces."""
    sentences: list[tuple[int, int]] = []
    start = 0
    for gap in _GAP.finditer(text):
        end, following = gap.span(gap.lastindex or 0)
        if gap[0].count("\n") > 1 or gap[1] is None or _ends_sentence(text, end, following):
            sentences += _pieces(text, start, end)
            start = following
    return [*sentences, *_pieces(text, start, len(text))]


def asking_part(question: str) -> str:
    """Of a long question, such as a case report, the sentence that asks. Readers never saw longer ones in training."""
    if question.isupper() and question.count(" ") >= 2:
        question = question.capitalize()  # nor any typed in capitals
    if len(question) <= _LONGEST_WHOLE_QUESTION:
        return question
    sentences = [question[start:end] for start, end in split_sentences(question)] or [""]
    asking = next((each for each in reversed(sentences) if each.endswith("?")), sentences[-1])
    if len(asking) <= _LONGEST_WHOLE_QUESTION:
        return asking
    opening = _QUESTION_OPENING.search(asking, len(asking) - _LONGEST_WHOLE_QUESTION)
    return opening[0] if opening else asking[-_LONGEST_WHOLE_QUESTION:]


def refers_back(sentence: str) -> bool:
    """Whether it opens with something like "It" or "This drug", which only the text before it explains."""
    return _REFERS_BACK.match(sentence) is not None


def _ends_sentence(text: str, end: int, following: int) -> bool:
    if _ORDINARY_WORD.match(text, following):
        return False
    before = text[max(0, end - 24) : end]
    if _NEVER_LAST.search(before):
        return False
    if text[following : following + 1].isupper():
        return not _INITIALS.search(before) or bool(_NAMED_BY_LETTER.search(before))
    return not _ABBREVIATION.search(before)


def _pieces(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    while start < end:
        cut = end
        if end - start > MAX_SENTENCE_CHARACTERS:
            limit = start + MAX_SENTENCE_CHARACTERS
            breaks = (text.rfind(mark, start + MAX_SENTENCE_CHARACTERS // 2, limit) for mark in ("\n", "; ", ", ", " "))
            cut = next((at + 1 for at in breaks if at >= 0), limit)
        piece = text[start:cut]
        if piece.strip():
            yield cut - len(piece.lstrip()), start + len(piece.rstrip())
        start = cut
