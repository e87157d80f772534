"""TrecQA's tagged files (Yao et al. 2013): named entities, and the answer's words in each right sentence."""

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from app.corpus.documents import Document
from app.errors import NotFound
from app.evaluation.datasets import LabelledQuestion
from training.files import read_lines

# The files look like XML, but leave "&" and "<" unescaped.
_QUESTION = re.compile(r"<QApairs id='(.*?)'>(.*?)</QApairs>", re.DOTALL)
_SENTENCE = re.compile(r"<(question|positive|negative)>\n(.*?)\n</\1>", re.DOTALL)
_ENTITY_LINE, _ANSWER_LINE = 4, 5
_TAGS_OF_TYPE = {
    "hum": "PERSON ORGANIZATION",
    "loc": "GPE LOCATION FAC",
    "date": "DATE",
    "num": "CARDINAL MONEY PERCENT QUANTITY ORDINAL TIME DATE",
    "enty": "PRODUCT WORK_OF_ART SUBSTANCE EVENT DISEASE LANGUAGE ANIMAL LAW GAME PLANT NATIONALITY",
}


@dataclass(frozen=True, slots=True)
class TaggedSentence:
    """An entity is its tag and its range of characters. Only a right sentence has `answers`."""

    text: str
    entities: tuple[tuple[str, int, int], ...]
    answers: tuple[str, ...]

    def places_of(self, kind: str) -> list[tuple[int, int]]:
        return [(start, end) for tag, start, end in self.entities if tag in _TAGS_OF_TYPE[kind].split()]


def tagged_sentences(data: Path, *parts: str) -> dict[str, TaggedSentence]:
    """By their text. A part is `train`, `dev` or `test`."""
    return {each.text: each for part in parts for _, _, candidates in _questions(data, part) for each in candidates}


def extraction_questions(data: Path, part: str, only_right_sentences: bool = False) -> list[LabelledQuestion]:
    """The questions that have a marked answer, their candidates shuffled."""
    questions = []
    for id_, text, candidates in _questions(data, part):
        if answers := tuple(dict.fromkeys(answer for each in candidates for answer in each.answers)):
            random.Random(id_).shuffle(candidates)
            kept = [each for each in candidates if each.answers or not only_right_sentences]
            passages = tuple(Document(str(at), each.text) for at, each in enumerate(kept))
            questions.append(LabelledQuestion(id_, text, "factoid", passages, (answers,)))
    return questions


def _questions(data: Path, part: str) -> Iterator[tuple[str, str, list[TaggedSentence]]]:
    path = data / "trecqa" / "tagged" / f"{part}.xml.gz"
    if not path.is_file():
        raise NotFound(
            "data_not_found", f"{path} is missing. docs/benchmarks/data.md lists what the data folder holds."
        )
    for id_, body in _QUESTION.findall("\n".join(read_lines(path))):
        question, *candidates = (_sentence(block.split("\n")) for _, block in _SENTENCE.findall(body))
        yield id_, question.text, candidates


def _sentence(lines: list[str]) -> TaggedSentence:
    words, entities, start = lines[0].split(), list[tuple[str, int, int]](), 0
    for word, label in zip(words, lines[_ENTITY_LINE].split(), strict=True):
        tag, _, part = label.rpartition("-")
        if part == "I" and entities:
            entities[-1] = (*entities[-1][:2], start + len(word))
        elif tag:
            entities.append((tag, start, start + len(word)))
        start += len(word) + 1
    marked = lines[_ANSWER_LINE].split("#") if len(lines) > _ANSWER_LINE else []
    return TaggedSentence(
        " ".join(words), tuple(entities), tuple(" ".join(each.split()) for each in marked if each.strip())
    )
