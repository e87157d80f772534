"""From the sentences' stances to a verdict, and the probability that it is right.

That is the product of two logistic models: that the text addresses the question, and that if it does, it says this.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from pydantic import BaseModel

from app.answering.finding import Finder
from app.answering.judging.stances import Reading
from app.answering.records import Selection
from app.answering.reranking.calibration import Logistic, log_odds
from app.answering.reranking.features import Features
from app.answering.reranking.support import support_features

_TINY = 1e-9


class Weighing(BaseModel, frozen=True):
    addressed: Logistic
    yes: Logistic
    threshold: float

    def verdict(self, features: Features) -> tuple[bool, float]:
        yes = self.yes.probability(features)
        return yes >= 0.5, self.addressed.probability(features) * max(yes, 1 - yes)


def verdict_features(selection: Selection, readings: Sequence[Reading], finder: Finder) -> Features:
    distinct = {each.sentence.text: each for each in readings}.values()
    leanings = [math.log((each.yes + _TINY) / (each.no + _TINY)) for each in distinct]
    weights = [each.speaks * math.sqrt(each.sentence.score) + _TINY for each in distinct]
    # A yes/no question names no kind of answer, so every one of its terms has to be in the text.
    plain = replace(selection, expected=replace(selection.expected, lexical=None))
    return {
        **support_features(finder.shortlist(plain, []), finder.selector.table),
        "leaning": fmean(leanings, weights),
        # Many sentences lean to yes only by raising the subject, so one clear denial counts for more.
        "strongest_no": log_odds(max(each.no for each in distinct)),
        "strongest_stance": log_odds(max(each.speaks for each in distinct)),
    }
