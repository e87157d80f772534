"""The judge stage: a yes or a no, with the sentences for and against it."""

from collections.abc import Sequence

from app.answering.finding import Finder
from app.answering.judging.stances import TAKES_A_SIDE, Reading, read_stances, sentences_to_read
from app.answering.judging.weighing import Weighing, verdict_features
from app.answering.records import Answer, Candidate, Selection, Stance
from app.answering.reranking.calibration import log_odds
from app.answering.stopwatch import Stopwatch
from app.inference.bundle import Bundle
from app.inference.model import PairModel
from app.settings import Settings

# A doubtful dissent is more often a misreading than a conflict.
_DISSENTS = 0.7


class Judge:
    calibrated = True

    def __init__(self, bundle: Bundle, settings: Settings, finder: Finder) -> None:
        self.model = PairModel(bundle, settings)
        self._weighing = Weighing.model_validate(bundle.manifest.config["weighing"])
        self._finder = finder

    def answer(self, selection: Selection, min_score: float | None, clock: Stopwatch) -> list[Answer]:
        """One answer or none."""
        readings = read_stances(self.model, selection.question, sentences_to_read(selection))
        clock.lap("read")
        if not readings:
            return []
        features = verdict_features(selection, readings, self._finder)
        is_yes, score = self._weighing.verdict(features)
        # With no sentence on either side, a caller who asks for a guess gets the one that comes closest.
        sided = [each for each in readings if each.side == is_yes or max(each.yes, each.no) >= _DISSENTS]
        evidence = _evidence(sided or [max(readings, key=lambda each: each.speaks)], is_yes)
        answer = Answer("yes" if is_yes else "no", score, evidence, features=features)
        return [answer] if (self.stands_by(answer) if min_score is None else score >= min_score) else []

    def stands_by(self, answer: Answer) -> bool:
        """Whether it is given by default: that takes a sentence that supports it, as well as the score."""
        best = answer.evidence[0]
        is_supported = best.stance == "supports" and best.margin >= log_odds(TAKES_A_SIDE)
        return is_supported and answer.score >= self._weighing.threshold


def _evidence(readings: Sequence[Reading], is_yes: bool) -> tuple[Candidate, ...]:
    """Those that support the answer come first, and on each side the surest."""
    evidence = []
    for reading in readings:
        span, lead_in, margin = reading.sentence.span, reading.sentence.lead_in, log_odds(max(reading.yes, reading.no))
        context = span.between(lead_in.start, span.end) if lead_in and lead_in.field == span.field else span
        stance: Stance = "supports" if (reading.yes >= reading.no) == is_yes else "opposes"
        evidence.append(Candidate(span, context, margin, reading.sentence.score, stance))
    return tuple(sorted(evidence, key=lambda each: (each.stance == "opposes", -each.margin)))
