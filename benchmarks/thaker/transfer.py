"""The thesis's Table 4.7: FastQA on BioASQ factoids after fine-tuning on real and synthetic questions."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from app.answering.excerpts import whole_documents
from app.answering.pooling import pool
from app.answering.reading import Reader
from app.answering.records import Answer
from app.evaluation.datasets import LabelledQuestion, read_labelled
from app.evaluation.metrics import bootstrap, paired_bootstrap, reciprocal_rank, squad_scores
from app.evaluation.splits import read_split
from app.inference.bundle import Bundle, file_checksum
from app.inference.model import PairModel
from benchmarks.tables import table
from benchmarks.thaker import models
from benchmarks.thaker.pairs import PAIRS, Recipe, default_pairs, synthetic_pairs
from benchmarks.thaker.study import Study
from training.recurrent.readers import Material, train_recurrent_reader
from training.recurrent.start import Start

_BATCH = 16
_SQUAD_SAMPLE = 1000


@dataclass(frozen=True)
class Row:
    """`thesis` is its exact match and MRR. A row with neither real questions nor a recipe takes the default pairs."""

    label: str
    name: str
    thesis: tuple[float, float] | None
    recipe: Recipe | None = None
    real: bool = False
    pretrained: bool = True


_TRUNCATED = Recipe("biomedical", "sentences")
_SQUAD = Row("SQuAD", "squad", (17.5, 0.297))
_BOTH = Row("SQuAD + BioASQ", "squad-bioasq", (35, 0.427), real=True)
_ROWS = [
    _SQUAD,
    Row("BioASQ", "bioasq", (30, 0.349), real=True, pretrained=False),
    _BOTH,
    Row("SQuAD + A_gen + Q_gen", "binary-paragraph", (12.5, 0.184), Recipe("binary", "paragraph")),
    Row("SQuAD + A_gen + A_p + Q_gen", "biomedical-paragraph", (12.5, 0.192), Recipe("biomedical", "paragraph")),
    Row("SQuAD + A_gen + A_p + Q_b", "biomedical-cloze", (8.75, 0.176), Recipe("biomedical", None)),
    Row("SQuAD + A_gen + A_p + Q_gen-trunc", "biomedical-sentences", (13.75, 0.216), _TRUNCATED),
    Row("SQuAD + BioASQ + A_gen + A_p + Q_gen-trunc", "mixed", (35, 0.43), _TRUNCATED, real=True),
    Row("SQuAD + our default generator's pairs", "default", None),
]


def run(study: Study) -> str:
    ranks = {row: _reciprocal_ranks(study, _reader(study, row)) for row in _ROWS}
    lines = []
    for row, (dev, test) in ranks.items():
        baseline = _BOTH if row.real and row.recipe else _SQUAD
        gain = paired_bootstrap(dev + test, np.concatenate(ranks[baseline]).tolist()) if row != baseline else ""
        thesis = [f"{row.thesis[0]:g}%", row.thesis[1]] if row.thesis else ["", ""]
        exact = f"{np.mean(np.equal(test, 1)):.1%}"
        lines.append([row.label, *thesis, exact, bootstrap(test), f"{np.mean(dev):.3f}", gain])
    header = ["Trained on", "Thesis: EM", "Thesis: MRR", "Test EM", "Test MRR", "Dev MRR", "MRR gain, dev + test"]
    f1 = study.result("squad-f1", lambda: _squad_f1(study))
    note = f"The SQuAD row has F1 {f1:.1f} on {_SQUAD_SAMPLE:,} SQuAD 1.1 dev questions (thesis: 70)."
    return f"{table(header, lines)}\n\n{note}"


def answers_of(study: Study, bundle: Path, questions: Sequence[LabelledQuestion]) -> Iterator[list[Answer]]:
    """The reader alone on every snippet, with equal answers pooled: no selector and no reranker."""
    model = PairModel(Bundle.open(bundle), study.settings())
    reader = Reader(model.encoder, model.run)
    return (pool(reader.read(each.text, whole_documents(each.passages))) for each in questions)


def _reader(study: Study, row: Row) -> Path:
    if row == _SQUAD:
        return models.squad_reader(study)
    name, pairs = row.name, None
    if row.recipe:
        pairs = synthetic_pairs(study, row.recipe)
    elif not row.real:
        pairs = study.default_pairs or default_pairs(study)
        name += f"-{file_checksum(pairs)[:8]}"
    base = str(models.squad_reader(study)) if row.pretrained else None
    start = Start("fastqa", None if base else models.projected_vectors(study), base)
    rate, steps = (1e-3, 140) if base else (4e-3, 200)
    plan = study.plan(rate, _BATCH, steps)

    def make(out: Path) -> None:
        synthetic = read_labelled(pairs)[:PAIRS] if pairs else []
        material = Material(study.bioasq, synthetic=synthetic) if row.real else Material(synthetic)
        train_recurrent_reader(start, plan, material, out, [row.label])

    return study.made(study.folder / name, make)


def _reciprocal_ranks(study: Study, bundle: Path) -> list[list[float]]:
    def on(questions: Sequence[LabelledQuestion]) -> list[float]:
        ranked = ([answer.text for answer in answers] for answers in answers_of(study, bundle, questions))
        return [reciprocal_rank(own, each.synonyms) for own, each in zip(ranked, questions, strict=True)]

    return study.result(
        f"ranks-{bundle.name}", lambda: [on(read_split(study.data, split, "factoid")) for split in ("dev", "test")]
    )


def _squad_f1(study: Study) -> float:
    questions = read_labelled(study.file("squad/dev-v1.1*"))
    questions = random.Random(0).sample(questions, min(_SQUAD_SAMPLE, len(questions)))
    best = (answers[0].text if answers else "" for answers in answers_of(study, models.squad_reader(study), questions))
    return 100 * float(
        np.mean([squad_scores(text, each.synonyms)["f1"] for text, each in zip(best, questions, strict=True)])
    )
