"""From the sentences' stances to a verdict, and the probability that it is right.

That is the product of two logistic models: that the text addresses the question, and that if it does, it says this.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

from pydantic import BaseModel

from app.answering.finding import Finder
from app.answering.judging.stances import Reading
from app.answering.records import Selection
from app.answering.reranking.calibration import Logistic, log_odds
from app.answering.reranking.features import Features
from app.answering.reranking.support import support_features

# Keeps sentences that are all but silent from making a confident ratio.
_DOUBT = 0.02


class Weighing(BaseModel, frozen=True):
    addressed: Logistic
    yes: Logistic
    threshold: float

    def verdict(self, features: Features) -> tuple[bool, float]:
        yes = self.yes.probability(features)
        return yes >= 0.5, self.addressed.probability(features) * max(yes, 1 - yes)


def verdict_features(selection: Selection, readings: Sequence[Reading], finder: Finder) -> Features:
    distinct = {each.sentence.text: each for each in readings}.values()
    yes, no = [each.yes for each in distinct], [each.no for each in distinct]
    # A yes/no question names no kind of answer, so every one of its terms has to be in the text.
    plain = replace(selection, expected=replace(selection.expected, lexical=None))
    return {
        **support_features(finder.shortlist(plain, []), finder.selector.table),
        "balance": math.log((sum(yes) + _DOUBT) / (sum(no) + _DOUBT)),
        "strongest_yes": log_odds(max(yes)),
        "strongest_no": log_odds(max(no)),
        "strongest_stance": log_odds(max(each.speaks for each in distinct)),
    }
