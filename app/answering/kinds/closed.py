"""Closed questions, which grammar alone gives away: those that want a yes or no, and those that offer a choice."""

import re
from typing import Literal

from app.answering.kinds.phrasing import OPENERS, without_courtesy
from app.answering.question_words import AUXILIARIES
from app.text.sentences import split_sentences

_WORD = re.compile(r"[^\W_]+(?:[-'’][^\W_]+)*")
_ASIDE = re.compile(r"\([^()]*\)")
_CLAUSE_BREAK = re.compile(r"[,:;] | [-–—] ")
_SAYS_SO = re.compile(r"\b(?:yes ?(?:or|/) ?no|true ?(?:or|/) ?false)\b|^(?:whether|any evidence)\b|^if [^,]+$")
_NEGATED = re.compile(r"(?<=can)(?:['’]?t|not)$|(?<!ca)n['’]?t$")
_PREPOSITIONS = frozenset({"in", "on", "at", "to", "for", "from", "with", "by", "of", "through", "under", "between"})
_CLAIMING = AUXILIARIES | {
    *("causes", "reduces", "increases", "decreases", "improves", "prevents", "inhibits", "treats", "lowers"),
    *("raises", "binds", "regulates", "induces", "affects", "protects", "activates", "promotes"),
}
# Two words from one group, joined by "or", are rival answers. Otherwise "or" only widens a yes/no question.
_RIVALS = [
    re.compile(rf"(?:{group})\w*")
    for group in (
        "up|down|increas|decreas|rais|lower|reduc|high|low|promot|inhibit|activat|repress|suppress|stimulat|enhanc"
        "|agonist|antagonist|oncogen|improv|worsen|gain|loss",
        "male|female|men$|women|man$|woman|boy|girl|maternal|paternal",
        "domina|recessive|autosomal|x-linked",
        "early|late|before|after|acute|chronic|fast|slow",
        "benign|malignant|safe|dangerous|harmful|good|bad|better|worse",
        "positive|negative|gram-",
        "nucle|cytoplasm|cytosol|intracellular|extracellular",
        "vir|bacteri|fung|parasit",
        "dna|rna",
        "one$|single|multiple|several|many",
        "more|less|fewer|larger|smaller|longer|shorter|left|right",
        "inherited|hereditary|genetic|acquired|sporadic|environmental",
        "oral|inject|intraven|subcutan",
    )
]
_CONTRASTING_PREFIX = re.compile(r"^(?:non-?|un|ir|in|anti-?|pro-?|hyper|hypo|mono|poly|hetero|homo|eu|endo|exo)")
_COMPARING = frozenset({"more", "less", "better", "worse", "higher", "lower", "faster", "safer", "predominantly"})
_WORDS_BESIDE_OR = 3


def closed_kind(question: str) -> Literal["yesno", "factoid"] | None:
    """None for an open question. A choice, as in "Is it dominant or recessive?", is a factoid."""
    if _SAYS_SO.search(question.lower()):
        return "yesno"
    asking = without_courtesy(_asking_sentence(_ASIDE.sub("", question))).lower()
    if _SAYS_SO.search(asking):
        return "yesno"
    clauses = [words for clause in _CLAUSE_BREAK.split(asking) if (words := _WORD.findall(clause))]
    for place, words in enumerate(clauses):
        if _NEGATED.sub("", words[0]) in AUXILIARIES:
            rest = [word for clause in clauses[place:] for word in clause]
            return "factoid" if _offers_choice(rest) else "yesno"
        # "When taken at night, does it ..." opens with a question word, but does not ask with it.
        is_preamble = words[0] == "when" and AUXILIARIES.isdisjoint(words[1:2])
        if not is_preamble and not OPENERS.isdisjoint(words[: 2 if words[0] in _PREPOSITIONS else 1]):
            return None
    return "yesno" if _is_claim([word for clause in clauses for word in clause]) else None


def _asking_sentence(question: str) -> str:
    sentences = [" ".join(question[start:end].split()) for start, end in split_sentences(question)] or [""]
    asking = [each for each in sentences if each.endswith("?")]
    # In lower case, a preamble's full stop ends no sentence, but it does end a clause.
    return re.sub(r"(?<=\w{3})\. ", "; ", asking[0] if asking else sentences[-1])


def _is_claim(words: list[str]) -> bool:
    """A statement put forward for checking. One that breaks off, as in "The cause of gout is", wants its ending."""
    is_whole = bool(words) and words[-1] not in _CLAIMING | _PREPOSITIONS | {"as", "the", "a", "an", "called"}
    return is_whole and OPENERS.isdisjoint(words) and not _CLAIMING.isdisjoint(words[1:])


def _offers_choice(words: list[str]) -> bool:
    if "or" not in words or "either" in words or words[1] == "there" or words[-1] == "not":
        return False
    at = words.index("or")
    before, after = words[max(1, at - _WORDS_BESIDE_OR) : at], words[at + 1 : at + 1 + _WORDS_BESIDE_OR]
    if "than" not in words and not _COMPARING.isdisjoint(words):
        return "risk" not in words or _are_rivals(before, after)
    repeats_article = words[0] in ("is", "was") and after[:1] in (["a"], ["an"]) and not {"a", "an"}.isdisjoint(before)
    return repeats_article or _are_rivals(before, after)


def _are_rivals(before: list[str], after: list[str]) -> bool:
    pairs = [(one, other) for one in before for other in after if one != other]
    return any(
        _CONTRASTING_PREFIX.sub("", one) == _CONTRASTING_PREFIX.sub("", other) != ""
        or any(group.match(one) and group.match(other) for group in _RIVALS)
        for one, other in pairs
    )
