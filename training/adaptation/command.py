"""From a collection to an adapted reader, with the evidence for and against it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from app.cli.console import stderr
from app.errors import InvalidInput
from app.evaluation.datasets import LabelledQuestion
from app.inference.bundle import Bundle
from app.inference.catalogue import active_bundle, find_bundle
from app.inference.pairs import PairEncoder
from app.service import Service
from app.settings import Settings
from app.synthesis.journal import Journal, run_name
from app.synthesis.records import DESCRIPTION, Options
from app.text.terminology import Terminology
from training.adaptation.fitting import LEARNING_RATE, fit
from training.adaptation.judging import Comparison, recalibrate, scores_of
from training.adaptation.pairs import Request, synthetic_questions, write_pairs
from training.adaptation.splitting import FEWEST_TO_JUDGE, apart_from, split_labelled, split_synthetic
from training.adapters import on_top_of
from training.bundles import check_destination
from training.export.transformer import READER_HEAD, export_transformer
from training.loop import Run
from training.readers.command import reader_checkpoint, teacher_model
from training.readers.examples import make_examples
from training.resuming import checkpoint_file
from training.taggers.knowledge import answer_mix

# Of the time allowed. The rest goes on loading, exporting and judging.
_WRITING_SHARE, _TRAINING_SHARE = 0.4, 0.4
_HELD_OUT_PER_MINUTE, _HELD_OUT_RANGE = 8, (50, 400)
_FEWEST_TO_TRAIN = 8


@dataclass(frozen=True)
class Adaptation:
    """`new` and `old` each hold a reader, and a reranker if there was a recalibration."""

    new: list[Bundle]
    old: list[Bundle]
    why_not_calibrated: str | None
    synthetic_trained_on: int
    real_trained_on: int
    judged_on_real: bool
    comparison: Comparison


def adapt(
    service: Service,
    request: Request,
    labelled: Sequence[LabelledQuestion],
    out: Path | None,
    files: Sequence[str] = (),
) -> Adaptation:
    """`files` are the names of those that `labelled` came from."""
    settings = service.settings
    old = [active_bundle(stage, settings) for stage in ("reader", "reranker")]
    teacher = find_bundle(request.teacher) if request.teacher else None
    inputs = (request, service.library.collection(request.collection), teacher and teacher.fingerprint, labelled)
    name = run_name(settings, Options(generator=request.generator), *inputs)
    work = settings.data_dir / "adaptations" / name
    folders = [(out or work).resolve() / f"adapted-{bundle.manifest.stage}" for bundle in old]
    for folder, bundle in zip(folders, old, strict=True):
        check_destination(folder)
        if folder == bundle.folder:
            raise InvalidInput("destination_in_use", f"{folder} is in use, and is the way back. Name another --out.")
    checkpoint = reader_checkpoint(old[0])
    teaching = teacher_model(reader_checkpoint(teacher), checkpoint, teacher.name) if teacher else None

    most_held_out = min(max(int(request.minutes * _HELD_OUT_PER_MINUTE), _HELD_OUT_RANGE[0]), _HELD_OUT_RANGE[1])
    real = split_labelled(labelled, most_held_out)
    if judged_on_real := len(real.judging) >= FEWEST_TO_JUDGE:
        mix = answer_mix(real.training, Terminology(active_bundle("terminology", settings).file))
        request = replace(
            request, long_answers=mix.get(DESCRIPTION) if request.long_answers is None else request.long_answers
        )
    else:
        real = split_labelled(labelled, 0)
    journal = Journal(settings, name)
    write_pairs(
        service, request, teacher or old[0], journal, work / "writing-seconds", 60 * request.minutes * _WRITING_SHARE
    )
    written = synthetic_questions(journal, service.library.documents(request.collection))
    synthetic = split_synthetic(
        apart_from(real.judging + real.calibration, written), 0 if judged_on_real else most_held_out
    )
    if len(synthetic.training) < _FEWEST_TO_TRAIN:
        raise InvalidInput(
            "too_few_pairs",
            f"{request.collection} gave {len(written)} pairs, too few to train on and hold some documents out. "
            "Add documents, or allow more --minutes.",
        )

    encoder = PairEncoder(checkpoint.tokenizer_json, checkpoint.max_tokens)
    examples = [[each for each in make_examples(part.training, encoder) if each.labelled] for part in (synthetic, real)]
    run = Run(LEARNING_RATE, request.seed, checkpoint_file(work, examples), 60 * request.minutes * _TRAINING_SHARE)
    adapter = on_top_of(old[0], fit(checkpoint.model, examples[0], examples[1], run, teaching))
    sources = [*old[0].manifest.training_data, f"pairs generated from the collection {request.collection}", *files]
    new = [export_transformer(checkpoint, READER_HEAD, folders[0], adapter, training_data=sources)]

    why_not = "there were too few labelled questions, and synthetic ones are too easy to calibrate on"
    if real.calibration:
        try:
            new.append(recalibrate(real.calibration, _serving(service, new), folders[1]))
        except InvalidInput as error:
            why_not = error.detail.rstrip(".")
    judging = real.judging or synthetic.judging
    with stderr.status(f"Comparing on {len(judging):,} held-out questions"):
        comparison = Comparison(scores_of(settings, judging), scores_of(_serving(service, new), judging))
    return Adaptation(
        new,
        old[: len(new)],
        None if new[1:] else why_not,
        len(examples[0]),
        len(examples[1]),
        judged_on_real,
        comparison,
    )


def _serving(service: Service, bundles: Sequence[Bundle]) -> Settings:
    return service.settings.model_copy(update={each.manifest.stage: str(each.folder) for each in bundles})
