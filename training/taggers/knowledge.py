"""What a tagger's bundle holds beside the model: the mix of answers to aim for, and two word lists."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from app.corpus.documents import Document
from app.evaluation.datasets import LabelledQuestion
from app.synthesis.mix import answer_class
from app.synthesis.vocabularies import BIOMEDICAL_FILE, GENERAL_FILE, packed, words_of
from app.text.terminology import Terminology
from training.answer_places import answer_places
from training.files import read_lines

_FEWEST_ARTICLES_WITH_A_WORD = 2


def answer_mix(questions: Iterable[LabelledQuestion], terminology: Terminology) -> dict[str, float]:
    """Each class's share of the answers that stand in their passages."""
    places = (found[0] for question in questions if (found := answer_places(question)))
    counts = Counter(answer_class(place.text[place.start : place.end], terminology) for place in places)
    return {name: round(count / counts.total(), 3) for name, count in counts.most_common()}


def word_lists(general: Path, articles: Iterable[Document]) -> dict[str, bytes]:
    """`general` opens each line with a word, as a word list or a GloVe file does."""
    everyday = [line.split(maxsplit=1)[0].lower() for line in read_lines(general) if line.strip()]
    counts = Counter(word for each in articles for word in set(words_of(f"{each.title or ''} {each.text}".lower())))
    biomedical = (word for word, count in counts.items() if count >= _FEWEST_ARTICLES_WITH_A_WORD)
    return {GENERAL_FILE: packed(everyday), BIOMEDICAL_FILE: packed(biomedical)}
