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


def support_features(shortlist: Shortlist, table: TermTable) -> Features:
    everywhere = _kind_terms(shortlist).union(*map(shortlist.terms, shortlist.sentences))
    asked = sorted(shortlist.question_terms)
    # Squared, so that a missing name counts for far more than a missing "which drug is given".
    weights = dict(zip(asked, (table.rarity(asked) ** 2).tolist(), strict=True))
    missing = [weight for term, weight in weights.items() if term not in everywhere]
    subjects = _missing_subjects(shortlist, everywhere, table)
    return {
        "best_margin": shortlist.best_margin,
        "rarest_missing": max(missing, default=0.0),
        "share_missing": sum(missing) / (sum(weights.values()) + 0.25),
        "subject_missing": float(bool(subjects)),
        "rival_present": float(bool(subjects) and _has_rival(shortlist, subjects, table)),
    }


def _kind_terms(shortlist: Shortlist) -> frozenset[str]:
    """A text can answer "Which cytokine ..." without saying "cytokine", so that word never counts as missing."""
    kind = shortlist.terms((shortlist.expected.lexical or "").rpartition(" ")[2])
    return kind if shortlist.question_terms - kind else frozenset()


def _is_specific(name: str, table: TermTable) -> bool:
    return max(table.rarity(search_terms(name)), default=0.0) >= _SPECIFIC


def _missing_subjects(shortlist: Shortlist, everywhere: frozenset[str], table: TermTable) -> list[Concept]:
    """The question's drugs, genes and diseases that no sentence names, in any spelling or by a synonym."""
    doubtful = {}
    for mention in shortlist.terminology.find(shortlist.question):
        name = shortlist.question[mention.start : mention.end]
        is_subject = _SUBJECT_GROUPS.intersection(mention.concepts[0].groups) and _is_specific(name, table)
        if is_subject and not everywhere.issuperset(search_terms(name)):
            doubtful[name] = mention.concepts
    if not doubtful:
        return []
    text = "\n\n".join(shortlist.sentences[:_SENTENCES_SEARCHED_FOR_SYNONYMS])
    named = {concept for mention in shortlist.terminology.find(text) for concept in mention.concepts}
    letters = spelling_key(text)
    return [each[0] for name, each in doubtful.items() if named.isdisjoint(each) and spelling_key(name) not in letters]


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
