"""The reader stage: excerpts in, candidate spans out.

A reader's graph takes `input_ids`, `token_type_ids` and `attention_mask`, and gives `start_logits` and `end_logits`.
The first token stands for "no answer".
"""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate

from app.answering.records import Candidate, Excerpt
from app.answering.spans import ScoredSpan, best_spans
from app.inference.pairs import PairEncoder
from app.inference.runners import Outputs, Row


class Reader:
    def __init__(self, encoder: PairEncoder, run: Callable[[Sequence[Row]], list[Outputs]]) -> None:
        self._encoder = encoder
        self._run = run

    def read(self, question: str, excerpts: Sequence[Excerpt]) -> list[Candidate]:
        """Best margin first."""
        logits = self._encoder.read(self._run, question, [excerpt.text for excerpt in excerpts])
        decoded: dict[tuple[str, tuple[int, ...]], list[ScoredSpan]] = {}
        candidates: dict[object, Candidate] = {}
        for excerpt in excerpts:
            text = excerpt.text
            starts = tuple(accumulate((span.end - span.start + 1 for span in excerpt.spans[:-1]), initial=0))
            if (text, starts) not in decoded:
                decoded[text, starts] = best_spans(text, starts, *logits[text])
            for candidate in _candidates(excerpt, starts, decoded[text, starts]):
                # A lead-in can belong to two excerpts.
                key = (candidate.span.place, candidate.span.start, candidate.span.end)
                if key not in candidates or candidates[key].margin < candidate.margin:
                    candidates[key] = candidate
        return sorted(candidates.values(), key=lambda candidate: -candidate.margin)


def _candidates(excerpt: Excerpt, starts: Sequence[int], spans: list[ScoredSpan]) -> Iterator[Candidate]:
    for span in spans:
        index = bisect_right(starts, span.start) - 1
        sentence = excerpt.spans[index]
        shift = sentence.start - starts[index]
        yield Candidate(
            sentence.between(span.start + shift, span.end + shift), sentence, span.margin, excerpt.relevance
        )
