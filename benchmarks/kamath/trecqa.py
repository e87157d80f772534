"""The experiments on TrecQA: sentence selection with RNN-S, and answer extraction."""

from collections.abc import Sequence
from functools import partial
from statistics import fmean

from app.answering.lexical import best_first
from app.answering.selection import Selector, cross_encoder_logits, rank_sentences
from app.answering.type_marks import Scheme
from app.evaluation.metrics import average_precision, bootstrap, squad_scores
from app.inference.bundle import Bundle
from app.inference.model import PairModel
from benchmarks.kamath import retrained
from benchmarks.kamath.answers import pooled_answers
from benchmarks.kamath.readers import adapted, drqa_on_squad, pspr_on_squad
from benchmarks.kamath.study import EDITIONS, Study
from benchmarks.tables import table
from training.recurrent.readers import Material
from training.selectors.material import Describer
from training.selectors.pools import Pool, trecqa_pools
from training.selectors.recurrent import Recipe, marked_pool, train_rnn_s
from training.selectors.trecqa_tags import extraction_questions, tagged_sentences

# Each scheme's name, and the thesis's accuracy at 1 / MAP / MRR.
_SCHEMES: dict[Scheme | None, tuple[str, str]] = {
    None: ("plain words", "0.790 / 0.802 / 0.848"),
    "single": ("single type", "0.853 / 0.853 / 0.892"),
    "different": ("different types", "0.853 / 0.855 / 0.881"),
    "max-different": ("most frequent + different types", "0.863 / 0.854 / 0.889"),
}

# For each question, its candidates' places, best first.
Orders = list[list[int]]


def selection(study: Study, part: str = "test") -> str:
    """On the raw set, where a question with no right candidate scores 0."""
    pools = [pool for pool in trecqa_pools(study.data, f"{part}-raw", split=False) if pool.sentences]
    by_bm25 = [[each.document_rank for each in rank_sentences(pool.question, pool.sentences)] for pool in pools]
    rows = [["BM25", *_cells(pools, by_bm25), "", ""]]
    describer = Describer(study.settings())
    for scheme, (name, thesis) in _SCHEMES.items():
        recipe = Recipe(study.vectors, scheme, Recipe.epochs * study.scale)
        train = partial(train_rnn_s, recipe, study.data, (), describer, checkpoints=study.checkpoints)
        bundle = study.bundle(f"rnn-s-{scheme or 'plain'}", train)
        served = _cells(pools, _as_served(study, bundle, describer, pools))
        tagged = _cells(pools, _with_tags(study, bundle, describer, pools, part)) if scheme else served
        rows.append([f"RNN-S, {name}", *tagged, thesis, served[1]])
    header = ["Accuracy at 1", "MAP (95% interval)", "MRR", "Thesis", "MAP with our own typing"]
    return table([f"Raw {part} ({len(pools)} questions)", *header], rows)


def _as_served(study: Study, bundle: Bundle, describer: Describer, pools: Sequence[Pool]) -> Orders:
    selector = Selector(bundle, study.settings(), describer.terminology)
    ranked = (selector.rank(each.question, describer.analyser.analyse(each.question), each.sentences) for each in pools)
    return [[sentence.document_rank for sentence in sentences] for sentences in ranked]


def _with_tags(study: Study, bundle: Bundle, describer: Describer, pools: Sequence[Pool], part: str) -> Orders:
    model, tags = PairModel(bundle, study.settings()), tagged_sentences(study.data, part)
    marked = (marked_pool(pool, bundle.manifest.config["answer_types"], describer, tags) for pool in pools)
    return [best_first(cross_encoder_logits(model, pool.question, pool.texts)) for pool in marked]


def _cells(pools: Sequence[Pool], orders: Orders) -> list[str]:
    labels = [[pool.labels[at] > 0 for at in order] for pool, order in zip(pools, orders, strict=True)]
    first_right = [1 / (each.index(True) + 1) if any(each) else 0.0 for each in labels]
    precision = bootstrap([average_precision(each) for each in labels])
    return [f"{fmean(each[0] for each in labels):.3f}", str(precision), f"{fmean(first_right):.3f}"]


def extraction(study: Study) -> str:
    train = Material(extraction_questions(study.data, "train"))
    drqa, pspr, new = (
        adapted(study, base, "trecqa", train) for base in (drqa_on_squad(study), pspr_on_squad(study), "pspr")
    )
    rows = []
    for name, reader, given, thesis in (
        ("DrQA, SQuAD then TrecQA", drqa, "right", "0.580"),
        ("PSPR, SQuAD then TrecQA", pspr, "all", "0.494"),
        ("PSPR, TrecQA only", new, "all", "0.457"),
        ("tinyroberta-squad2, unchanged", retrained.reader_before(study, EDITIONS[0]), "all", ""),
    ):
        questions = extraction_questions(study.data, "test", only_right_sentences=given == "right")
        ranked = pooled_answers(study, reader, f"trecqa-{given}", questions)
        right = [squad_scores("".join(ranked[each.id][:1]), each.synonyms)["em"] for each in questions]
        rows.append([name, given, bootstrap(right), thesis])
    return table([f"Reader ({len(questions)} questions)", "Sentences given", "Accuracy (95% interval)", "Thesis"], rows)
