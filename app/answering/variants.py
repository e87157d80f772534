"""Which answer strings name the same thing. A wrong merge hides an answer, so doubt keeps two strings apart."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from app.text.abbreviations import Abbreviation, find_abbreviations
from app.text.spelling import spelling_key, spelling_tokens, with_molar_spelled_out, without_article
from app.text.terminology import Concept, Terminology

# Words that a name can gain or lose and still mean the same.
_NEUTRAL = frozenset(
    map(spelling_key, ["the", "of", "type", "gene", "protein", "disease", "syndrome", "disorder", "mellitus"])
)
_GENE_OR_PROTEIN = re.compile(r"\s+(?:gene|protein)$", re.IGNORECASE)
_ASIDE = re.compile(r"(.+?)\s+[(\[]([^()\[\]]+)[)\]]")
_SHORT_FORM = re.compile(r"[^\W_]+(?:[-/][^\W_]+)*")
_DISTINCTION = re.compile(r"[\d.]+|[a-z+-]|alpha|beta|gamma|delta|epsilon|kappa|lambda")


@dataclass(frozen=True, slots=True)
class Name:
    """A string as the thing it names: its spelling keys, its concepts and the words that tell it from its relatives."""

    keys: frozenset[str]
    concepts: frozenset[Concept]
    words: frozenset[str]

    def is_synonym_of(self, other: "Name") -> bool:
        """Vocabularies file some narrower things and siblings under one concept, which shows in their words."""
        if self.concepts.isdisjoint(other.concepts):
            return False
        only_mine, only_theirs = self.words - other.words, other.words - self.words
        if not only_mine or not only_theirs:
            return only_mine == only_theirs
        return not all(map(_DISTINCTION.fullmatch, only_mine | only_theirs))


class Namer:
    """Reads strings in the light of a terminology and of what the passages define."""

    def __init__(self, abbreviations: Iterable[Abbreviation], terminology: Terminology | None) -> None:
        self._terminology = terminology
        defined: dict[str, Counter[str]] = {}
        for abbreviation in abbreviations:
            if not _leaves_out_member(abbreviation):
                defined.setdefault(abbreviation.short.removesuffix("s"), Counter())[abbreviation.long] += 1
        self._defined = defined
        self._settled: dict[str, list[str]] = {}

    def name(self, text: str) -> Name:
        text = with_molar_spelled_out(text)
        plain = self._without_asides(without_article(text).rstrip(".,;: "))
        readings = [plain, *self._spelled_out(plain)]
        # The passages' own definition overrules what a vocabulary takes the same letters for.
        is_defined = plain.removesuffix("s") in self._defined
        meaning = next(iter(self._long_forms(plain)), "") if is_defined else plain
        tokens = spelling_tokens(meaning)
        keys = {spelling_key(reading) for reading in readings} | {" " + plain.lower(), " " + text.lower()}
        words = frozenset(token.key for token in tokens) - _NEUTRAL
        return Name(frozenset(keys - {"", " "}), self._identify(meaning), words)

    def _identify(self, text: str) -> frozenset[Concept]:
        return self._terminology.identify(text) if self._terminology else frozenset()

    def _without_asides(self, text: str) -> str:
        """Drops a second name in brackets, and "gene" or "protein" after a gene's name."""
        if "(" in text or "[" in text:
            for defined in reversed(find_abbreviations(text)):
                text = text[: defined.start] + defined.long + text[defined.end :]
            aside = _ASIDE.fullmatch(text)
            if aside and self._are_same(aside[1], aside[2]):
                text = aside[1]
        bare = _GENE_OR_PROTEIN.sub("", text)
        if (
            not self._terminology
            or bare == text
            or not any("GENE" in concept.groups for concept in self._identify(bare))
        ):
            return text
        # Many genes bear their disease's abbreviation: the NF1 gene is not neurofibromatosis type 1.
        meanings = [concept for long in self._long_forms(bare) for concept in self._terminology.lookup(long)]
        return text if any("DISO" in concept.groups for concept in meanings) else bare

    def _spelled_out(self, text: str) -> list[str]:
        if not self._defined:
            return []
        if whole := self._long_forms(text):
            return whole
        expanded = _SHORT_FORM.sub(lambda word: next(iter(self._long_forms(word[0])), word[0]), text)
        return [expanded] if expanded != text else []

    def _long_forms(self, short: str) -> list[str]:
        """The wordings of the meaning that most definitions give `short`; none where the passages disagree evenly."""
        short = short.removesuffix("s")
        counts = self._defined.get(short)
        if counts is None:
            return []
        if short not in self._settled:
            commonest, *others = (long for long, _ in counts.most_common())
            agreeing = [commonest, *(long for long in others if self._are_same(long, commonest))]
            self._settled[short] = agreeing if 2 * sum(counts[long] for long in agreeing) > counts.total() else []
        return self._settled[short]

    def _are_same(self, one: str, other: str) -> bool:
        first, second = (
            "".join(token.joint + token.key for token in spelling_tokens(text) if token.key not in _NEUTRAL)
            for text in (one, other)
        )
        return first == second or not self._identify(one).isdisjoint(self._identify(other))


def _leaves_out_member(abbreviation: Abbreviation) -> bool:
    """Papers write "transforming growth factor-β1 (TGF-β)", but TGF-β is the family."""
    last = abbreviation.long[-1]
    return last.isdigit() and last not in spelling_key(abbreviation.short)


def group_variants(
    texts: Sequence[str], abbreviations: Iterable[Abbreviation] = (), terminology: Terminology | None = None
) -> list[list[int]]:
    """The indexes of `texts` in groups that each name one thing, in order of first appearance."""
    namer = Namer(abbreviations, terminology)
    known = {text: namer.name(text) for text in dict.fromkeys(texts)}
    names = [known[text] for text in texts]
    groups: list[list[int]] = []
    by_concept: dict[Concept, list[tuple[list[int], list[Name]]]] = {}
    for group in _group_by_keys(names):
        named = [name for name in dict.fromkeys(names[index] for index in group) if name.concepts]
        related = (pair for name in named for concept in name.concepts for pair in by_concept.get(concept, ()))
        # Every pair must agree, so that no synonym of two things joins them.
        for members, theirs in sorted(related, key=lambda pair: pair[0][0]):
            if all(mine.is_synonym_of(other) for mine in named for other in theirs):
                members += group
                theirs += named
                break
        else:
            groups.append(group)
            for concept in {concept for name in named for concept in name.concepts}:
                by_concept.setdefault(concept, []).append((group, named))
    return [sorted(group) for group in groups]


def _group_by_keys(names: list[Name]) -> list[list[int]]:
    leader = list(range(len(names)))

    def root(index: int) -> int:
        while leader[index] != index:
            index = leader[index]
        return index

    first_with: dict[str, int] = {}
    for index, name in enumerate(names):
        for key in name.keys:
            low, high = sorted((root(index), root(first_with.setdefault(key, index))))
            leader[high] = low
    groups: dict[int, list[int]] = {}
    for index in range(len(names)):
        groups.setdefault(root(index), []).append(index)
    return list(groups.values())
