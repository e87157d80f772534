"""The DrQA and PSPR readers of the experiments, and what each is trained on."""

import random
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from app.evaluation.datasets import LabelledQuestion, read_labelled
from app.inference.bundle import Bundle
from benchmarks.kamath.study import Study, editions_before
from training.plan import Plan
from training.readers.loss import LossKind
from training.recurrent.readers import Material, train_recurrent_reader
from training.recurrent.start import Start

HIDDEN = 64
LOSSES: dict[str, LossKind] = {"drqa": "snippet", "pspr": "open"}

_PRETRAINING_RATE, _ADAPTING_RATE = 4e-3, 1e-3
_QUESTIONS_A_STEP = 8
_SQUAD_EPOCHS, _ADAPTING_EPOCHS = 2, 4
_OPEN_SQUAD_QUESTIONS = 10_000


def squad(study: Study, count: int | None = None) -> list[LabelledQuestion]:
    questions = read_labelled(study.data / "squad/train-v1.1.rebuilt.json.gz")
    return random.Random(0).sample(questions, min(count, len(questions))) if count else questions


def _plan(study: Study, rate: float, epochs: int) -> Plan:
    return Plan(learning_rate=rate, batch_size=_QUESTIONS_A_STEP, epochs=epochs, checkpoints=study.checkpoints)


def pretrained(
    study: Study,
    name: str,
    questions: Callable[[], Sequence[LabelledQuestion]],
    epochs: int,
    start: Start | None = None,
) -> Bundle:
    start = start or Start("drqa", study.vectors, hidden=HIDDEN)

    def train(out: Path) -> None:
        material = Material((), questions(), epochs * study.scale, loss=LOSSES[start.architecture])
        rate = _PRETRAINING_RATE / 2 if start.base else _PRETRAINING_RATE
        train_recurrent_reader(start, _plan(study, rate, 1), material, out, [name])

    return study.bundle(f"{start.architecture}-{name}", train)


def drqa_on_squad(study: Study) -> Bundle:
    return pretrained(study, "squad", lambda: squad(study), _SQUAD_EPOCHS)


def pspr_on_squad(study: Study) -> Bundle:
    """Its reader starts as DrQA's."""
    start = Start("pspr", base=str(drqa_on_squad(study).folder))
    return pretrained(study, "squad", lambda: squad(study, _OPEN_SQUAD_QUESTIONS), 1, start)


def adapted(study: Study, base: Bundle | str, name: str, material: Material) -> Bundle:
    """`base` is a pre-trained bundle, or the architecture of a new model, which trains longer and faster."""
    plan = _plan(study, _ADAPTING_RATE, _ADAPTING_EPOCHS * study.scale)
    if isinstance(base, str):
        start, prefix = Start(base, study.vectors, hidden=HIDDEN), base
        plan = replace(plan, learning_rate=_PRETRAINING_RATE, epochs=2 * plan.epochs)
    else:
        start, prefix = Start(base.manifest.config["architecture"], base=str(base.folder)), base.name
    material = replace(material, loss=LOSSES[start.architecture])
    return study.bundle(f"{prefix}-{name}", lambda out: train_recurrent_reader(start, plan, material, out, [name]))


def adapted_before(study: Study, base: Bundle | str, edition: str, variants: bool = False) -> Bundle:
    if not editions_before(edition) and isinstance(base, Bundle):
        return base
    questions = [question for name in editions_before(edition) for question in study.to_learn_from(name)]
    material = Material(questions, terminology=study.terminology if variants else None)
    return adapted(study, base, f"{'variants-' if variants else ''}before-{edition}", material)
