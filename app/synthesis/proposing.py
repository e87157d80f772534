"""The first stage: which spans of a passage are worth asking about."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from app.answering.records import Span
from app.inference.pairs import PairEncoder
from app.inference.runners import Outputs, Row
from app.synthesis.mix import answer_class
from app.synthesis.records import DESCRIPTION, Proposal, Pruning
from app.synthesis.tags import NONE, coherent_segments, first_tokens, tag_probabilities, tags_of
from app.synthesis.vocabularies import Vocabularies
from app.text.spelling import spelling_key, without_article
from app.text.terminology import Mention, Terminology
from app.text.terms import search_terms
from app.text.words import tidy_span, word_offsets

_LEAST_PROBABILITY = 0.002
_KNOWN_TERM_ODDS = 2.0
_PROPOSALS_PER_SENTENCE = 3
_FEWEST_SENTENCE_WORDS = 3


class Proposer:
    def __init__(
        self,
        encoder: PairEncoder,
        run: Callable[[Sequence[Row]], list[Outputs]],
        terminology: Terminology,
        vocabularies: Vocabularies,
    ) -> None:
        self._encoder = encoder
        self._run = run
        self._terminology = terminology
        self._vocabularies = vocabularies

    def propose(self, sentences: Sequence[Span], pruning: Pruning) -> list[Proposal]:
        """Best first, and each answer once. None leaves its sentence."""
        sentences = [each for each in sentences if len(each.quote.split()) >= _FEWEST_SENTENCE_WORDS]
        windows = self._encoder.windows("", [sentence.quote for sentence in sentences])
        tagged = [(sentence, own[0]) for sentence, own in zip(sentences, windows, strict=True) if own]
        proposals: list[Proposal] = []
        for (sentence, window), (logits,) in zip(tagged, self._run([each.row for _, each in tagged]), strict=True):
            words = word_offsets(sentence.quote)
            probabilities = tag_probabilities(logits[first_tokens(window, words)])
            proposals += self._in_sentence(sentence, words[: len(probabilities)], probabilities, pruning)
        distinct: dict[str, Proposal] = {}
        for proposal in sorted(proposals, key=lambda proposal: -proposal.score):
            distinct.setdefault(spelling_key(proposal.span.quote), proposal)
        return list(distinct.values())

    def _in_sentence(
        self, sentence: Span, words: list[tuple[int, int]], probabilities: NDArray[np.float64], pruning: Pruning
    ) -> Iterator[Proposal]:
        taken: dict[bool, list[tuple[int, int]]] = {False: [], True: []}
        for start, end in self._likeliest_spans(sentence.quote, words, probabilities):
            answer = sentence.quote[start:end]
            own_class = answer_class(answer, self._terminology)
            # A description usually holds a name, and either may be asked for.
            rivals = taken[own_class == DESCRIPTION]
            if len(rivals) == _PROPOSALS_PER_SENTENCE or any(start < last and first < end for first, last in rivals):
                continue
            if pruning == "biomedical" and not self._vocabularies.has_biomedical_word(answer):
                continue
            own = probabilities[[first < end and start < last for first, last in words]]
            chances = 1 - own[:, NONE] if pruning == "binary" else own[range(len(own)), tags_of(len(own))]
            span = sentence.between(sentence.start + start, sentence.start + end)
            yield Proposal(span, own_class, float(np.log(chances).mean()))
            rivals.append((start, end))

    def _likeliest_spans(
        self, text: str, words: list[tuple[int, int]], probabilities: NDArray[np.float64]
    ) -> list[tuple[int, int]]:
        """Segments that come to the same span pool their probability, and a known term's counts for more."""
        mentions = self._terminology.find(text)
        known = {(mention.start, mention.end) for mention in mentions}
        masses: dict[tuple[int, int], float] = {}
        for segment in coherent_segments(probabilities):
            if span := _whole(text, words[segment.first][0], words[segment.last][1], mentions):
                masses[span] = masses.get(span, 0.0) + segment.probability * (_KNOWN_TERM_ODDS if span in known else 1)
        likely = (span for span, mass in masses.items() if mass >= _LEAST_PROBABILITY)
        return sorted(likely, key=lambda span: -masses[span])


def _whole(text: str, start: int, end: int, mentions: Sequence[Mention]) -> tuple[int, int] | None:
    """The span grown so that it cuts no known term, without an opening article. None if it says nothing, or all."""
    for mention in mentions:
        if mention.start < end and start < mention.end:
            start, end = min(start, mention.start), max(end, mention.end)
    span = tidy_span(text, end - len(without_article(text[start:end])), end)
    if span and search_terms(text[span[0] : span[1]]) and search_terms(f"{text[: span[0]]} {text[span[1] :]}"):
        return span
    return None
