"""What to call a phrase in "which ...?", where that is beyond doubt."""

import re
from collections.abc import Mapping

from app.answering.records import Span
from app.synthesis.rules.phrases import worded
from app.synthesis.rules.verbs import PREPOSITION
from app.text.terminology import Terminology

# The stems of international nonproprietary names, since the terminology files most drugs by their chemistry.
_DRUG_NAME = re.compile(
    r"""(?ix)[a-z]{2,}(?:mab|nib|pril|sartan|olol|ilol|[ai]pine|azole|mycin|cillin|floxacin|cycline|vastatin|vir|coxib
    |triptan|setron|azepam|oxetine|caine|parin|platin|taxel|rubicin|gliptin|gliflozin|glitazone|glutide|xaban|gatran
    |azosin|thiazide|semide|profen|fenac|idone|peridol|[ia]pramine?|triptyline|dronate|lukast|terol|asone|olone|afil
    |formin|grel|fentan[iy]l|limus|cept|rsen|mendan)"""
)
_NOUN_OF_HEAD = {
    "drug": "inhibitor blocker antagonist agonist antibiotic antidepressant antipsychotic diuretic drug",
    "disorder": "disease syndrome disorder failure cancer carcinoma",
}
_NOUN_OF_TYPE = {
    **{"T109": "agent", "T121": "drug", "T125": "hormone", "T126": "enzyme", "T192": "receptor"},
    **{"T005": "pathogen", "T007": "organism", "T047": "disorder", "T048": "disorder", "T191": "disorder"},
}
_NOT_IN_A_NAME = (
    f"{PREPOSITION}|an?|the|or|any|all|many|most|other|several|some|such|two|various|those|that|was|is|are|used"
    "|first-line|placebo|[a-z]+[^r]ing"
)
_LONGEST_NAME = 5


def is_several(phrase: Span) -> bool:
    return re.search(r" and |(?:or|er|st|ic|nt|ug|oid|[it]n|ine|ase|on|[A-Z])s$", phrase.quote) is not None


class Names:
    def __init__(self, terminology: Terminology, long_forms: Mapping[str, str]) -> None:
        self._terminology = terminology
        self._long = long_forms

    def noun_for(self, phrase: Span) -> str | None:
        nouns = {
            self._noun(each) for each in re.split(r",? and |, ", re.sub("^(?:both|the) (?=.* )", "", worded(phrase)))
        }
        return nouns.pop() if len(nouns) == 1 else None

    def expanded(self, text: str) -> str:
        return re.sub(r"[\w-]+", lambda word: self._long.get(word[0], word[0]), text)

    def _noun(self, name: str) -> str | None:
        words = self.expanded(name).split()
        if not 0 < len(words) <= _LONGEST_NAME or any(re.fullmatch(_NOT_IN_A_NAME, each) for each in words):
            return None
        if _DRUG_NAME.fullmatch(words[-1]):
            return "drug"
        for noun, heads in _NOUN_OF_HEAD.items():
            if len(words) > 1 and words[-1].removesuffix("s") in heads.split():
                return noun
        for start in range(len(words)):
            for concept in self._terminology.lookup(" ".join(words[start:]))[:1]:
                nouns = {_NOUN_OF_TYPE.get(each) for each in concept.types}
                return nouns.pop() if len(nouns) == 1 and concept.source == "MESH" else None
        return None
