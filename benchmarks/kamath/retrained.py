"""The default pipeline's stages, retrained on the editions before the one that they are tested on."""

from pathlib import Path

from transformers import AutoModelForQuestionAnswering

from app.inference.bundle import Bundle
from app.inference.catalogue import find_bundle
from app.inference.pairs import PairEncoder
from benchmarks.kamath.study import Study, editions_before
from training.analyser.train import train_analyser
from training.export.checkpoints import load_checkpoint
from training.export.transformer import READER_HEAD, export_transformer
from training.readers.augmentation import from_ideal_answers
from training.readers.examples import make_examples
from training.readers.fine_tuning import Recipe, Stage, fine_tune
from training.selectors.material import Describer, training_material
from training.selectors.recipes import feature_selector

_BASE = "tinyroberta-squad2"
_RECIPE = Recipe(learning_rate=5e-4)
_EPOCHS = {"early": 3, "4b": 2, "5b": 2}


def other_stages(study: Study) -> dict[str, Bundle]:
    """The shipped analyser and selector have seen every tested edition. These know only the ones before all three."""
    analyser = study.bundle("analyser-3b", lambda out: train_analyser(study.data, study.terminology, out, "3b"))

    def train_selector(out: Path) -> None:
        material = training_material(study.data, last_edition="3b")
        feature_selector(material, Describer(study.settings(analyser=analyser)), out, seed=0)

    return {"analyser": analyser, "selector": study.bundle("selector-3b", train_selector)}


def reader_before(study: Study, edition: str) -> Bundle:
    """Each earlier edition is a stage, so an edition's reader carries on from the last one's."""
    earlier = editions_before(edition)

    def train(out: Path) -> None:
        checkpoint = load_checkpoint(f"deepset/{_BASE}", AutoModelForQuestionAnswering)
        encoder = PairEncoder(checkpoint.tokenizer_json, checkpoint.max_tokens)
        parts = ((study.to_learn_from(name), _EPOCHS[name]) for name in earlier)
        stages = [Stage(make_examples(part + from_ideal_answers(part), encoder), epochs) for part, epochs in parts]
        adapter = fine_tune(checkpoint.model, stages, _RECIPE, study.checkpoints)
        export_transformer(checkpoint, READER_HEAD, out, adapter, training_data=list(earlier))

    return study.bundle(f"tinyroberta-before-{edition}", train) if earlier else find_bundle(_BASE)
