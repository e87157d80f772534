"""Features of whether the text is about what the question is about."""

from app.answering.reranking.features import Features
from app.answering.reranking.shortlist import Shortlist
from app.answering.term_table import TermTable
from app.text.spelling import spelling_key
from app.text.terminology import Concept
from app.text.terms import search_terms

_SUBJECT_GROUPS = frozenset({"CHEM", "DISO", "GENE"})
_SENTENCES_SEARCHED_FOR_SYNONYMS = 20
# Below this rarity a name is a class, such as "enzyme" or "cancer", and not a question's subject.
_SPECIFIC = 0.5
# These are rare in the literature, but say nothing of what a question is about.
_ASKING_TERMS = frozenset(search_terms("please tell name list mention call many much"))


def support_features(shortlist: Shortlist, table: TermTable) -> Features:
    everywhere = _kind_terms(shortlist, table).union(*map(shortlist.terms, shortlist.sentences))
    reworded, subjects = _unmatched_subjects(shortlist, everywhere, table)
    everywhere = everywhere.union(*map(shortlist.terms, reworded))
    asked = sorted(shortlist.question_terms - _ASKING_TERMS)
    # Squared, so that a missing name counts for far more than a missing "which drug is given".
    weights = dict(zip(asked, (table.rarity(asked) ** 2).tolist(), strict=True))
    missing = [weight for term, weight in weights.items() if term not in everywhere]
    return {
        "best_margin": shortlist.best_margin,
        "rarest_missing": max(missing, default=0.0),
        "share_missing": sum(missing) / (sum(weights.values()) + 0.25),
        "subject_missing": float(bool(subjects)),
        "rival_present": float(bool(subjects and shortlist.answers) and _has_rival(shortlist, subjects, table)),
    }


def _kind_terms(shortlist: Shortlist, table: TermTable) -> frozenset[str]:
    """A text can answer "Which cytokine ..." without saying "cytokine", so that word never counts as missing. Nor do
    the common words before it, as in "mechanism of action"."""
    *before, head = (shortlist.expected.lexical or "").split(" ")
    common = [word for word in before if not _is_specific(word, table)]
    kinds = (shortlist.terms(" ".join([*common, head])), shortlist.terms(head))
    # Something of the question must be left to look for.
    return next((kind for kind in kinds if shortlist.question_terms - _ASKING_TERMS - kind), frozenset())


def _is_specific(name: str, table: TermTable) -> bool:
    return max(table.rarity(search_terms(name)), default=0.0) >= _SPECIFIC


def _unmatched_subjects(
    shortlist: Shortlist, everywhere: frozenset[str], table: TermTable
) -> tuple[list[str], list[Concept]]:
    """Of the question's drugs, genes and diseases whose words the sentences lack: the names of those that are there
    under a synonym, and those that are not there in any spelling."""
    doubtful = {}
    for mention in shortlist.terminology.find(shortlist.question):
        name = shortlist.question[mention.start : mention.end]
        if _SUBJECT_GROUPS.intersection(mention.concepts[0].groups) and not everywhere.issuperset(search_terms(name)):
            doubtful[name] = mention.concepts
    if not doubtful:
        return [], []
    text = "\n\n".join(shortlist.sentences[:_SENTENCES_SEARCHED_FOR_SYNONYMS])
    named = {concept for mention in shortlist.terminology.find(text) for concept in mention.concepts}
    letters = spelling_key(text)
    reworded = [name for name, concepts in doubtful.items() if not named.isdisjoint(concepts)]
    absent = [name for name in doubtful if name not in reworded and spelling_key(name) not in letters]
    return reworded, [doubtful[name][0] for name in absent if _is_specific(name, table)]


def _has_rival(shortlist: Shortlist, subjects: list[Concept], table: TermTable) -> bool:
    """Whether the leading answer's sentence is about another thing of a missing subject's kind."""
    leader = shortlist.answers[0]
    sentence, groups = leader.evidence[0].context.quote, {group for each in subjects for group in each.groups}
    known = shortlist.question_terms | shortlist.terms(leader.text)
    for mention in shortlist.terminology.find(sentence):
        name = sentence[mention.start : mention.end]
        is_other = not known.issuperset(search_terms(name)) and _is_specific(name, table)
        if is_other and groups.intersection(mention.concepts[0].groups):
            return True
    return False
