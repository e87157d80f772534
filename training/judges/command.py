"""From the data folder to a judge bundle."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from rich.progress import track

from app.answering.finding import Finder
from app.cli.console import stderr
from app.inference.bundle import Bundle
from app.inference.model import PairModel
from app.inference.pairs import PairEncoder
from app.settings import Settings
from training.bundles import check_destination, write_bundle
from training.export.checkpoints import Checkpoint
from training.export.judge import MAX_TOKENS, export_judge
from training.judges.calibrating import fit_weighing, observe, probes
from training.judges.data import Material, read_material
from training.judges.findings import Names
from training.judges.fitting import fit, gather_cases, make_examples
from training.judges.network import JudgeNetwork, prompting_tokenizer
from training.plan import Plan
from training.t5 import load_t5

TRAINING_DATA = [
    "BioASQ yes/no and factoid questions, editions 1b-9b (10b for calibration)",
    "PubMedQA, labelled, without its test half",
    "SciFact train claims",
    "questions made by rule from PubMed abstracts",
    "model-written patterns of clinical results",
]


def train_judge(base: str, plan: Plan, data: Path, also: list[Path], out: Path, settings: Settings) -> Bundle:
    check_destination(out)
    material, finder, checkpoint = read_material(data, also), Finder(settings), untrained_judge(base)
    cases = [case for own in gather_cases(material, finder, plan.seed).values() for case in own]
    examples = make_examples(cases, PairEncoder(checkpoint.tokenizer_json, MAX_TOKENS), plan.seed)
    adapter = fit(checkpoint.model, examples, plan)
    sources = [*TRAINING_DATA, *(path.name for path in also)]
    with TemporaryDirectory() as scratch:
        draft = export_judge(checkpoint, Path(scratch) / out.name, adapter, training_data=sources)
        model = PairModel(draft, settings.model_copy(update={"cache_dir": Path(scratch)}))
        return write_calibrated(model, material, finder, out, plan.seed)


def untrained_judge(base: str) -> Checkpoint:
    found = load_t5(base)
    network = JudgeNetwork(found.model, found.tokenizer)
    return replace(found, model=network, tokenizer=prompting_tokenizer(found.tokenizer))


def write_calibrated(model: PairModel, material: Material, finder: Finder, out: Path, seed: int) -> Bundle:
    names = Names(material.abstracts, finder.terminology)
    asked = [each for own in (material.held_out, material.held_out_studies) for each in probes(own, names, seed)]
    seen = [(observe(each, model, finder), each.label) for each in track(asked, "Calibrating", console=stderr)]
    weighing, scores = fit_weighing([(features, label) for features, label in seen if features])
    fields = model.bundle.manifest.model_dump()
    files = {name: model.bundle.file(name).read_bytes() for name in fields.pop("checksums")}
    fields["config"]["weighing"] = weighing.model_dump()
    fields["scores"] |= scores
    return write_bundle(out, files, **fields)
