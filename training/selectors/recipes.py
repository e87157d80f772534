"""The two kinds of selector, from pools to bundle."""

import json
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from app.answering.selection import RARITIES_FILE
from app.errors import InvalidInput
from app.inference.bundle import Bundle
from app.inference.model import PairModel
from app.inference.scorer import SCORER_FILE
from app.settings import Settings
from training.bundles import write_bundle
from training.folds import Fold
from training.scorers import scorer_graph
from training.selectors.material import Describer, Material
from training.selectors.pools import EVIDENCE, Pool
from training.selectors.scorer import Example, fit_scorer

if TYPE_CHECKING:
    from training.export.checkpoints import Checkpoint

SHORTLIST = 48
# The scorer learns how far to trust the cross-encoder from questions that the cross-encoder has not seen.
_KEPT_FOR_SCORER = Fold(1, 6)
# With the lexical and place features as well, MAP was lower on the dev sets.
_BESIDE_CROSS_ENCODER = [
    *("logit", "logit_gap", "recurrence", "recurrence_documents"),
    *("type_recurrence", "type_held", "type_number"),
]


def feature_selector(material: Material, describer: Describer, out: Path, seed: int) -> Bundle:
    files, names = _scorer_files(describer.examples(material.sources, material.rarities), material, seed)
    fields = {"licence": "MIT", "training_data": material.credits, "config": {"features": names}}
    return write_bundle(out, files, stage="selector", **fields)


def cross_encoder_selector(
    material: Material, describer: Describer, base: "Checkpoint", out: Path, seed: int, epochs: int
) -> Bundle:
    from training.selectors.cross_encoder import adapt

    sources = {name: _shortlists(pools) for name, pools in material.sources.items()}
    unseen = {
        name: [pool for pool in pools if _KEPT_FOR_SCORER.holds(pool.question)] for name, pools in sources.items()
    }
    # A lone answer's sentences are in the other sources too.
    seen = [
        pool
        for name, pools in sources.items()
        for pool in pools
        if name != "lone answer" and EVIDENCE in pool.labels and not _KEPT_FOR_SCORER.holds(pool.question)
    ]
    with tempfile.TemporaryDirectory() as scratch:
        encoder = adapt(base, seen, Path(scratch, "encoder"), epochs, seed)
        model = PairModel(encoder, Settings(cache_dir=scratch))
        files, names = _scorer_files(describer.examples(unseen, material.rarities, model), material, seed)
        files |= {name: encoder.file(name).read_bytes() for name in encoder.manifest.checksums}
    fields = encoder.manifest.model_dump(exclude={"checksums"})
    fields["config"] |= {"shortlist": SHORTLIST, "features": names}
    return write_bundle(out, files, **fields | {"training_data": material.credits})


def _shortlists(pools: Sequence[Pool]) -> list[Pool]:
    return [short for pool in pools if (short := pool.shortlist(SHORTLIST)).is_mixed]


def _scorer_files(examples: Sequence[Example], material: Material, seed: int) -> tuple[dict[str, bytes], list[str]]:
    if not examples:
        raise InvalidInput("nothing_to_learn", "Too few questions have both a right and a wrong sentence.")
    names = _BESIDE_CROSS_ENCODER if "logit" in examples[0].features else list(examples[0].features)
    rarities = json.dumps(material.rarities, separators=(",", ":")).encode()
    return {SCORER_FILE: scorer_graph(fit_scorer(examples, names, seed)), RARITIES_FILE: rarities}, names
