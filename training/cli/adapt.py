"""`medspan-train adapt`."""

import shlex
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.console import stdout
from training.cli.options import Seed

if TYPE_CHECKING:
    from app.inference.bundle import Bundle
    from training.adaptation.command import Adaptation


def adapt(
    collection: Annotated[str | None, typer.Option(help="If left out: `default`, or the only collection.")] = None,
    labelled: Annotated[
        list[Path] | None, typer.Option(help="Real questions: BioASQ, SQuAD, MRQA or a reviewed CSV. Repeatable.")
    ] = None,
    minutes: Annotated[float, typer.Option(min=0.01, help="About how long it may take, downloads aside.")] = 60,
    pairs: Annotated[int, typer.Option(min=1, help="Stop writing pairs at this many.")] = 3000,
    long_answers: Annotated[
        float | None,
        typer.Option(
            min=0,
            max=1,
            help="The share of answers of seven words or more.",
            show_default="as in --labelled, or in BioASQ",
        ),
    ] = None,
    teacher: Annotated[
        str | None, typer.Option(help="A stronger reader's bundle, to filter with and distil from.")
    ] = None,
    generator: Annotated[str | None, typer.Option(help="`rules`, `cloze`, or an installed bundle's name.")] = None,
    out: Annotated[
        Path | None, typer.Option(help="A folder for the bundles.", show_default="in the data folder")
    ] = None,
    seed: Seed = 0,
) -> None:
    """Adapt the reader in use to a collection. It says whether that helped. Run it again to resume it."""
    from app.evaluation.scoring import read_question_set
    from app.service import Service
    from app.settings import Settings

    question_sets = [read_question_set(path, needs_passages=True) for path in labelled or []]
    questions = [each for part in question_sets for each in part.questions if each.answers and each.passages]
    with Service(Settings()) as service:
        name = service.library.resolve(collection)
        from training.adaptation import command
        from training.adaptation.pairs import Request

        request = Request(name, minutes, pairs, long_answers, generator, teacher, seed)
        result = command.adapt(service, request, questions, out, [path.name for path in labelled or []])
    stdout.print("\n".join(report(result)))


def report(result: "Adaptation") -> list[str]:
    from training.adaptation.judging import METRICS

    comparison, kind = result.comparison, "labelled" if result.judged_on_real else "synthetic"
    lines = [
        f"Wrote {result.new[0].folder}, from {result.synthetic_trained_on:,} synthetic pairs "
        f"and {result.real_trained_on:,} labelled questions.",
        f"On {len(comparison.before['mrr']):,} held-out {kind} questions, with the gain's 95% interval:",
    ]
    for metric, label in METRICS.items():
        before, after = fmean(comparison.before[metric]), fmean(comparison.after[metric])
        lines.append(f"  {label:<4}before {before:.3f}  after {after:.3f}  gain {comparison.gain(metric)}")
    if not result.judged_on_real:
        lines.append(
            "There was only synthetic data to judge by, so this shows how the reader does on generated questions, "
            "not on real ones. Give 40 or more of those with --labelled to find out."
        )
    if result.why_not_calibrated:
        lines.append(f"Its scores are not calibrated: {result.why_not_calibrated}.")
    if not comparison.is_better:
        return [*lines, "Not recommended: the new reader is not measurably better. Nothing has been switched."]
    return [
        *lines,
        f"Recommended{'' if result.judged_on_real else ', on synthetic evidence alone'}: the new reader is better.",
        f"  Switch:       {_use(result.new)}",
        f"  Switch back:  {_use(result.old)}",
    ]


def _use(bundles: list["Bundle"]) -> str:
    from app.shipped_files import MODELS_DIR

    names = (each.name if each.folder.parent == MODELS_DIR else str(each.folder) for each in bundles)
    return shlex.join(["medspan", "models", "use", *names])
