"""Whether projected vectors would serve the reranker's lexical-type cosine better than the analyser's own."""

from collections.abc import Callable

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from app.answering.analysis import QuestionAnalyser
from app.answering.reranking.shortlist import ANSWERS_RERANKED
from app.evaluation.metrics import BIOASQ_RANKS, paired_bootstrap, reciprocal_rank
from app.evaluation.splits import read_split
from app.inference.catalogue import active_bundle
from app.text.word_vectors import WordVectors
from benchmarks.tables import table
from benchmarks.thaker import models
from benchmarks.thaker.study import Study
from benchmarks.thaker.transfer import answers_of
from training.embeddings.files import read_vectors

# A lexical type, and its question's candidates: text, score, and whether it is right.
Case = tuple[str, list[tuple[str, float, bool]]]

_FOLDS = 5
# WordVectors is made for whole numbers, and leaves a vector shorter than 1 as it is.
_LENGTHENING = 100


def run(study: Study) -> str:
    analyser = QuestionAnalyser(active_bundle("analyser", study.settings()), study.terminology)
    cases: list[Case] = study.result("lexical-type-candidates", lambda: _cases(study, analyser))
    spaces: dict[str, Callable[[str, list[str]], list[float]]] = {"The analyser's (shipped)": analyser.similarities}
    for name, path in (("word2vec", models.domain_vectors(study)), ("Projected", models.projected_vectors(study))):
        vectors = read_vectors(path)
        spaces[name] = WordVectors(vectors.words, vectors.matrix * _LENGTHENING).cosines
    rights = [np.array([right for *_, right in own]) for _, own in cases]
    scores = [np.log([score for _, score, _ in own]) for _, own in cases]
    plain = [_reciprocal_rank(*each) for each in zip(scores, rights, strict=True)]
    rows: list[list[object]] = [["None", "", f"{np.mean(plain):.3f}", ""]]
    shipped = None
    for name, compare in spaces.items():
        cosines = [np.array(compare(lexical, [text for text, *_ in own])) for lexical, own in cases]
        area = np.mean([roc_auc_score(*each) for each in zip(rights, cosines, strict=True)])
        ranks = _cross_validated([np.column_stack(each) for each in zip(scores, cosines, strict=True)], rights)
        rows.append([name, f"{area:.3f}", f"{np.mean(ranks):.3f}", paired_bootstrap(ranks, shipped) if shipped else ""])
        shipped = shipped or ranks
    return table([f"Vectors ({len(cases)} questions)", "AUC alone", "MRR", "Gain over the shipped"], rows)


def _cases(study: Study, analyser: QuestionAnalyser) -> list[Case]:
    """The candidates come from the reader that has seen no BioASQ question."""
    questions = read_split(study.data, "train", "factoid") + read_split(study.data, "dev", "factoid")
    typed = [(each, lexical) for each in questions if (lexical := analyser.analyse(each.text).lexical)]
    found = answers_of(study, models.squad_reader(study), [question for question, _ in typed])
    cases = []
    for (question, lexical), answers in zip(typed, found, strict=True):
        own = [
            (each.text, each.score, reciprocal_rank([each.text], question.synonyms) == 1)
            for each in answers[:ANSWERS_RERANKED]
        ]
        if len({right for *_, right in own}) == 2:
            cases.append((lexical, own))
    return cases


def _cross_validated(features: list[np.ndarray], rights: list[np.ndarray]) -> list[float]:
    """Scores are compared within a question, so its features are centred."""
    features = [each - each.mean(axis=0) for each in features]
    ranks = [0.0] * len(features)
    for fold in range(_FOLDS):
        others = [at for at in range(len(features)) if at % _FOLDS != fold]
        model = LogisticRegression().fit(*(np.concatenate([each[at] for at in others]) for each in (features, rights)))
        for at in range(fold, len(features), _FOLDS):
            ranks[at] = _reciprocal_rank(model.decision_function(features[at]), rights[at])
    return ranks


def _reciprocal_rank(scores: np.ndarray, right: np.ndarray) -> float:
    rank = int(right[np.argsort(-scores, kind="stable")].argmax()) + 1
    return 1 / rank if rank <= BIOASQ_RANKS else 0.0
