"""Whether an "or" offers rival answers ("dominant or recessive?") or only widens a yes/no question."""

import re

from app.text.spelling import NUMBER_WORDS

# Two words from one group, joined by "or", are rival answers.
_RIVALS = [
    re.compile(rf"(?:{group})\w*")
    for group in (
        "up|down|increas|decreas|rais|lower|reduc|high|low|promot|inhibit|activat|repress|suppress|stimulat|enhanc"
        "|agonist|antagonist|oncogen",
        "improv|worsen|impair",
        "gain|loss",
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
# "Is it safe before or after surgery?" and "Can viruses or bacteria cause it?" ask whether either holds.
_APPROVING = frozenset({"safe", "effective", "useful", "help", "helpful", "work", "can", "could", "may", "might"})
_BOUNDS = frozenset({"more", "less", "fewer", "higher", "lower"})
_WORDS_BESIDE_OR = 3


def offers_choice(words: list[str]) -> bool:
    """`words` are in lower case, and open with a verb such as "is"."""
    if "or" not in words[1:-1] or "either" in words or words[1] == "there" or words[-1] == "not":
        return False
    at = words.index("or")
    before, after = words[max(1, at - _WORDS_BESIDE_OR) : at], words[at + 1 : at + 1 + _WORDS_BESIDE_OR]
    if after[0] in _BOUNDS and any(word.isdigit() or word in NUMBER_WORDS for word in before):
        return False
    # A rival further back counts only if the same is said of both: "raise it or lower it".
    is_parallel = words[-1] in (after[0], "it") or not set(before).isdisjoint(after)
    are_rivals = _are_rivals(before if is_parallel else before[-1:], after)
    comparing = _COMPARING - {"lower"} if words[0] in ("do", "does", "did", "can") else _COMPARING
    if "than" not in words and not comparing.isdisjoint(words):
        return are_rivals or ("risk" not in words and "with" not in before)
    if not _APPROVING.isdisjoint(words[: at - 1]):
        return False
    repeats_article = words[0] in ("is", "was") and after[0] in ("a", "an") and not {"a", "an"}.isdisjoint(before)
    return repeats_article or are_rivals


def _are_rivals(before: list[str], after: list[str]) -> bool:
    pairs = [(one, other) for one in before for other in after if one != other]
    return any(
        _CONTRASTING_PREFIX.sub("", one) == _CONTRASTING_PREFIX.sub("", other) != ""
        or any(group.match(one) and group.match(other) for group in _RIVALS)
        for one, other in pairs
    )
