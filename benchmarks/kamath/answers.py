"""What a reader answers on an edition, as served, before and after each reranker."""

from collections.abc import Callable, Sequence

from app.answering.finding import Finder
from app.answering.pooling import pool
from app.answering.reranking.features import FEATURE_GROUPS
from app.answering.reranking.reranker import ranked_groups
from app.evaluation.datasets import LabelledQuestion
from app.evaluation.metrics import BIOASQ_RANKS
from app.inference.bundle import Bundle
from benchmarks.kamath.retrained import other_stages
from benchmarks.kamath.study import EDITIONS, TESTED, Study, editions_before
from training.rerankers.algorithms import ALGORITHMS
from training.rerankers.lists import AnswerList, answer_lists, fit
from training.rerankers.readings import GIVEN, Case, Reading, read_out_of_fold
from training.scorers import row_chances

# Each question's best answers, by its id.
Ranked = dict[str, list[str]]
# For an edition, a reader that has seen neither it nor any later one.
Readers = Callable[[str], Bundle]

_GROUPS = tuple(FEATURE_GROUPS)


def pooled_by_edition(study: Study, readers: Readers, editions: Sequence[str] = TESTED) -> Ranked:
    parts = (pooled_answers(study, readers(name), name, study.factoids[name]) for name in editions)
    return {id_: answers for part in parts for id_, answers in part.items()}


def pooled_answers(study: Study, reader: Bundle, name: str, questions: Sequence[LabelledQuestion]) -> Ranked:
    """With no reranker. `name` stands for the questions."""
    stages = other_stages(study)

    def answer() -> Ranked:
        pooled = ((each.case.question.id, pool(each.candidates)) for each in _read(study, reader, stages, questions))
        return {id_: [answer.text for answer in answers[:BIOASQ_RANKS]] for id_, answers in pooled}

    return study.result(f"{reader.name}-on-{name}", answer)


def reranked_answers(study: Study, readers: Readers) -> dict[str, Ranked]:
    """By algorithm. An edition's rerankers learn from how the readers of the earlier editions did on those."""
    bundles, stages = {edition: readers(edition) for edition in EDITIONS}, other_stages(study)

    def rerank() -> dict[str, Ranked]:
        finder = Finder(study.settings(reader=bundles[TESTED[-1]], **stages))
        readings = {name: _read(study, bundles[name], stages, study.factoids[name]) for name in EDITIONS}
        lists = {name: answer_lists(own, finder) for name, own in readings.items()}
        ranked: dict[str, Ranked] = {algorithm: {} for algorithm in ALGORITHMS}
        for edition in TESTED:
            earlier = {question.id for name in editions_before(edition) for question in study.to_learn_from(name)}
            seen = [each for own in lists.values() for each in own if each.case.question.id in earlier]
            for algorithm in ALGORITHMS:
                ranked[algorithm] |= _reranked(algorithm, seen, lists[edition])
        return ranked

    return study.result(f"{bundles[TESTED[-1]].name}-reranked", rerank)


def _reranked(algorithm: str, seen: Sequence[AnswerList], unseen: Sequence[AnswerList]) -> Ranked:
    ranker, ranked = fit(seen, algorithm, _GROUPS, seed=0), {}
    for each, chances in zip(unseen, row_chances(ranker, [each.matrix(_GROUPS) for each in unseen]), strict=True):
        groups, _ = ranked_groups(each.groups, chances)
        ranked[each.case.question.id] = [each.texts[group[0]] for group in groups[:BIOASQ_RANKS]]
    return ranked


def _read(
    study: Study, reader: Bundle, stages: dict[str, Bundle], questions: Sequence[LabelledQuestion]
) -> list[Reading]:
    cases = [Case(GIVEN, question.text, question) for question in questions]
    return read_out_of_fold(cases, [reader], study.settings(**stages))
