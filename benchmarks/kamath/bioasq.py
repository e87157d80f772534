"""The experiments on BioASQ 4b, 5b and 6b. Every factoid counts, whether or not a snippet holds its answer."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import fmean

from app.evaluation.datasets import LabelledQuestion, read_labelled
from app.evaluation.metrics import bootstrap, factoid_scores
from app.inference.bundle import Bundle
from app.text.abbreviations import find_abbreviations
from benchmarks.kamath import retrained
from benchmarks.kamath.answers import Ranked, pooled_by_edition, reranked_answers
from benchmarks.kamath.readers import adapted_before, drqa_on_squad, pretrained, pspr_on_squad, squad
from benchmarks.kamath.study import TESTED, Study
from benchmarks.tables import table
from training.annotation import find_mentions

_HEADER = [*(f"{edition} strict / lenient" for edition in TESTED), "MRR over all (95% interval)"]
_THESIS_RERANKED = {
    "none": ("30.3 / 45.0", "46.8 / 52.7", "42.8 / 53.4"),
    "adaboost": ("39.4 / 45.0", "44.0 / 52.7", "46.0 / 53.4"),
    "random-forest": ("38.8 / 45.0", "46.0 / 52.7", "46.6 / 53.4"),
    "mlp": ("34.4 / 45.0", "46.0 / 52.7", "38.5 / 53.4"),
}
# By training, then scoring: strict accuracy / MRR on 5b and on 6b.
_THESIS_VARIANTS = {
    ("gold", "gold"): ("25.5 / 0.314", "26.7 / 0.333"),
    ("gold", "variants"): ("29.6 / 0.343", "30.9 / 0.372"),
    ("variants", "gold"): ("16.7 / 0.215", "22.7 / 0.273"),
    ("variants", "variants"): ("33.3 / 0.432", "39.5 / 0.477"),
}
_COVID_QA_QUESTIONS, _SMALL_SET_EPOCHS = 1380, 6


def adaptation(study: Study) -> str:
    drqa, pspr = drqa_on_squad(study), pspr_on_squad(study)
    systems: dict[str, Callable[[str], Bundle]] = {
        "DrQA, SQuAD only (no adaptation)": lambda _: drqa,
        "DrQA, BioASQ only (no pre-training)": partial(adapted_before, study, "drqa"),
        "DrQA, both (reading comprehension)": partial(adapted_before, study, drqa),
        "PSPR, both (open QA)": partial(adapted_before, study, pspr),
    }
    rows = [[name, *_cells(study, pooled_by_edition(study, readers))] for name, readers in systems.items()]
    return table(["Reader", *_HEADER], rows)


def variants(study: Study) -> str:
    editions, base = TESTED[1:], drqa_on_squad(study)
    rows = []
    for (training, scoring), thesis in _THESIS_VARIANTS.items():
        readers = partial(adapted_before, study, base, variants=training == "variants")
        ranked, row = pooled_by_edition(study, readers, editions), [training, scoring]
        for edition, theirs in zip(editions, thesis, strict=True):
            scores = [
                factoid_scores(ranked[each.id], _with_variants(study, each) if scoring == "variants" else each.synonyms)
                for each in study.factoids[edition]
            ]
            row += [f"{_percent(scores, 'strict')} / {fmean(each['mrr'] for each in scores):.3f}", theirs]
        rows.append(row)
    columns = (name for edition in editions for name in (f"{edition} strict / MRR", "Thesis"))
    return table(["Trained on", "Scored on", *columns], rows)


def _with_variants(study: Study, question: LabelledQuestion) -> list[str]:
    texts = [passage.text for passage in question.passages]
    defined = [found for text in texts for found in find_abbreviations(text)]
    find = partial(find_mentions, question.synonyms, terminology=study.terminology, abbreviations=defined)
    return [*question.synonyms, *(text[found.start : found.end] for text in texts for found in find(text))]


def pretraining(study: Study, more_sets: Sequence[Path] = ()) -> str:
    """One reader for each set, adapted on 1b-3b and tested on all three editions."""
    covid_qa = partial(read_labelled, study.data / "covid-qa/200423_covidQA.json.gz")
    few, more = (partial(squad, study, count) for count in (_COVID_QA_QUESTIONS, 10_000))
    bases: dict[str, Bundle | str] = {
        "None": "drqa",
        "COVID-QA, 1,380 questions": pretrained(study, "covid-qa", covid_qa, _SMALL_SET_EPOCHS),
        "SQuAD 1.1, 1,380 questions": pretrained(study, "squad-1380", few, _SMALL_SET_EPOCHS),
        "SQuAD 1.1, 10,000 questions": pretrained(study, "squad-10000", more, 2),
        "SQuAD 1.1, all": drqa_on_squad(study),
    }
    bases |= {path.name: pretrained(study, f"own-{path.name}", partial(read_labelled, path), 2) for path in more_sets}
    rows = []
    for name, base in bases.items():
        by_edition = dict.fromkeys(TESTED, adapted_before(study, base, TESTED[0]))
        rows.append([name, *_cells(study, pooled_by_edition(study, by_edition.__getitem__))])
    return table(["Pre-trained on", *_HEADER], rows)


def pspr_reranked(study: Study) -> str:
    rows = []
    for name, ranked in _before_and_after(study, partial(adapted_before, study, pspr_on_squad(study))).items():
        rows.append([name, *_cells(study, ranked)])
        rows += [[f"*{name}, thesis*", *_THESIS_RERANKED[name], ""]] if name in _THESIS_RERANKED else []
    return table(["PSPR's reranker", *_HEADER], rows)


def default_reranked(study: Study) -> str:
    found = _before_and_after(study, partial(retrained.reader_before, study))
    rows = [["listwise (the default)" if name == "listwise" else name, *_cells(study, found[name])] for name in found]
    rows.append(["listwise, where a snippet holds the answer", *_cells(study, found["listwise"], _is_in_a_snippet)])
    rows.append(["*the thesis's best strict figure*", "39.4", "46.8", "46.6", ""])
    return table(["The default pipeline's reranker", *_HEADER], rows)


def _before_and_after(study: Study, readers: Callable[[str], Bundle]) -> dict[str, Ranked]:
    return {"none": pooled_by_edition(study, readers), **reranked_answers(study, readers)}


def _is_in_a_snippet(question: LabelledQuestion) -> bool:
    return any(gold.lower() in passage.text.lower() for gold in question.synonyms for passage in question.passages)


def _cells(study: Study, ranked: Ranked, counts: Callable[[LabelledQuestion], bool] | None = None) -> list[object]:
    """A question that got no answer scores 0."""
    asked = (filter(counts, study.factoids[name]) for name in TESTED)
    parts = [[factoid_scores(ranked.get(each.id, []), each.synonyms) for each in part] for part in asked]
    cells = [f"{_percent(scores, 'strict')} / {_percent(scores, 'lenient')}" for scores in parts]
    return [*cells, bootstrap([each["mrr"] for scores in parts for each in scores])]


def _percent(scores: Sequence[dict[str, float]], metric: str) -> str:
    return f"{100 * fmean(each[metric] for each in scores):.1f}"
