"""Sentence selection: each shipped selector as served, and what each group of features adds."""

import time
from collections.abc import Callable, Mapping, Sequence
from statistics import fmean, median

from app.answering.lexical import best_first
from app.answering.records import Sentence
from app.answering.selection import Selector, rank_sentences
from app.evaluation.datasets import read_labelled
from app.evaluation.metrics import bootstrap
from app.evaluation.splits import read_split
from app.inference.catalogue import shipped_bundles
from app.inference.scorer import feature_matrix
from app.settings import Settings
from benchmarks.selection_measures import passage_scores, sentence_scores
from benchmarks.suite import Run
from benchmarks.tables import table
from training.data_folder import read_abstracts, retrieve
from training.folds import Fold
from training.selectors.material import Describer, passage_pools, training_material
from training.selectors.pools import Pool, pool_of, trecqa_pools
from training.selectors.scorer import Example, fit_scorer

_FOLDS = 5
_PAPER_QUESTION_STEP = 8
_LEFT_OUT = {
    "all features": (),
    "without answer types": ("type",),
    "without recurrence": ("recurrence",),
    "without the document's rank and coverage": ("document",),
    "without place": ("place",),
}

Ranker = Callable[[Pool], list[Sentence]]
Scores = Mapping[str, float]


def served(run: Run) -> str:
    rankers = _rankers()
    trecqa = trecqa_pools(run.data, f"{run.split}-clean")[: run.limit]
    rows = []
    for name, rank in rankers.items():
        scores = [passage_scores(pool, rank(pool)) for pool in trecqa]
        rows.append([name, *(bootstrap([each[metric] for each in scores]) for metric in ("MAP", "MRR"))])
    tables = [table([f"TrecQA clean {run.split}, shuffled ({len(trecqa)} questions)", "MAP", "MRR"], rows)]
    rows = []
    for source, pools in _biomedical_pools(run).items():
        for name, rank in rankers.items() if pools else ():
            scores, seconds = [], []
            for pool in pools:
                started = time.process_time()
                ranked = rank(pool)
                seconds.append(time.process_time() - started)
                scores.append(sentence_scores(pool, ranked))
            rows.append([f"{source} ({len(pools)})", name, *_means(scores), f"{median(seconds) * 1000:.1f}"])
    return "\n\n".join([*tables, table(["Sentences of (questions)", "Selector", *scores[0], "median CPU ms"], rows)])


def _rankers() -> dict[str, Ranker]:
    settings = Settings()
    describer = Describer(settings)

    def serving(selector: Selector) -> Ranker:
        return lambda pool: selector.rank(pool.question, describer.analyser.analyse(pool.question), pool.sentences)

    bundles = [bundle for bundle in reversed(shipped_bundles()) if bundle.manifest.stage == "selector"]
    return {"BM25": lambda pool: rank_sentences(pool.question, pool.sentences)} | {
        bundle.name: serving(Selector(bundle, settings, describer.terminology)) for bundle in bundles
    }


def _biomedical_pools(run: Run) -> dict[str, list[Pool]]:
    questions = read_split(run.data, run.split, "factoid")[: run.limit]
    papers = read_labelled(run.data / "covid-qa/200423_covidQA.json.gz")[::_PAPER_QUESTION_STEP][: run.limit]
    sources = {
        "BioASQ snippets": passage_pools(questions),
        "top 10 abstracts": list(map(pool_of, questions, retrieve(questions, read_abstracts(run.data)))),
        "a COVID-QA paper": passage_pools(papers),
    }
    return {name: [pool for pool in pools if pool.is_mixed] for name, pools in sources.items()}


def features(run: Run) -> str:
    """Cross-validation on the training pools. Each dev question is scored by one of the folds' models."""
    material = training_material(run.data)
    dev = {
        "dev snippets": [pool for pool in passage_pools(read_split(run.data, "dev", "factoid")) if pool.is_mixed],
        "TrecQA dev": trecqa_pools(run.data, "dev-clean"),
    }
    sources = {name: pools[: run.limit] for name, pools in (material.sources | dev).items()}
    examples = Describer(Settings()).examples(sources, material.rarities)
    orders = {"BM25": [best_first(example.features["bm25"]) for example in examples]}
    for label, parts in _LEFT_OUT.items():
        names = [name for name in examples[0].features if not any(part in name for part in parts)]
        orders[label] = _out_of_fold(examples, names, never_trained=list(dev))
    columns = [
        *(("snippets", "MAP"), ("snippets", "recall at 1500")),
        *(("abstracts", "MAP"), ("abstracts", "recall at 1500"), ("abstracts", "recall at 3000")),
        *(("lone answer", "recall at 1500"), ("dev snippets", "MAP"), ("dev snippets", "recall at 1500")),
        ("TrecQA dev", "MAP"),
    ]
    rows = []
    for label, of_examples in orders.items():
        scores: dict[str, list[Scores]] = {}
        for example, order in zip(examples, of_examples, strict=True):
            measure = passage_scores if example.source == "TrecQA dev" else sentence_scores
            ranked = [example.pool.sentences[at] for at in order]
            scores.setdefault(example.source, []).append(measure(example.pool, ranked))
        rows.append([label, *(f"{fmean(each[metric] for each in scores[name]):.3f}" for name, metric in columns)])
    return table(["", *(f"{name} ({len(sources[name])}): {metric}" for name, metric in columns)], rows)


def _out_of_fold(examples: Sequence[Example], names: list[str], never_trained: list[str]) -> list[list[int]]:
    orders = {}
    for fold in (Fold(number, _FOLDS) for number in range(1, _FOLDS + 1)):
        others = [each for each in examples if each.source not in never_trained and not fold.holds(each.pool.question)]
        scorer = fit_scorer(others, names, seed=0)
        for at, example in enumerate(examples):
            if fold.holds(example.pool.question):
                orders[at] = best_first(scorer.predict_proba(feature_matrix(example.features, names))[:, 1])
    return [orders[at] for at in range(len(examples))]


def _means(scores: Sequence[Scores]) -> list[str]:
    return [f"{fmean(each[metric] for each in scores):.3f}" for metric in scores[0]]
