"""From TrecQA's pools to an RNN-S selector bundle."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from app.answering.selection import RARITIES_FILE
from app.answering.type_marks import MARKER_WORDS, Scheme, find_entities, wanted_type, with_markers
from app.errors import InvalidInput
from app.inference.bundle import Bundle
from app.inference.pairs import PairEncoder
from app.inference.scorer import SCORER_FILE
from training.plan import Plan
from training.recurrent.export import export_pair_model
from training.recurrent.rnn_s import RNNS
from training.recurrent.start import Start
from training.scorers import as_classifier, scorer_graph
from training.selectors.groups import TRAINING_TOKENS, ranking_loss, sample_batches
from training.selectors.material import Describer, own_pools
from training.selectors.pools import Pool, trecqa_pools
from training.selectors.trecqa_tags import TaggedSentence, tagged_sentences

# It is cheap, so it reads more of BM25's best sentences than a transformer does.
_SHORTLIST = 256
_HIDDEN, _LEARNING_RATE = 64, 2e-3


@dataclass(frozen=True)
class Recipe:
    """Without a `scheme` the model reads plain words."""

    vectors: Path
    scheme: Scheme | None = None
    epochs: int = 4
    seed: int = 0


def train_rnn_s(
    recipe: Recipe, data: Path, own_files: Sequence[Path], describer: Describer, out: Path, checkpoints: Path
) -> Bundle:
    model = Start("rnn-s", recipe.vectors, None, _HIDDEN, recipe.seed, MARKER_WORDS).model("selector", {"rnn-s": RNNS})
    pools = trecqa_pools(data, "train-all.rebuilt", split=False)
    pools += [each for path in own_files for each in own_pools(path)]
    if not (pools := [pool for pool in pools if pool.is_mixed]):
        raise InvalidInput("nothing_to_learn", "No question has both a right and a wrong sentence.")
    if recipe.scheme:
        tags = tagged_sentences(data, "train") if (data / "trecqa" / "tagged").is_dir() else {}
        pools = [marked_pool(pool, recipe.scheme, describer, tags) for pool in pools]
    batches = sample_batches(pools, PairEncoder(model.tokenizer_json, TRAINING_TOKENS), recipe.epochs, recipe.seed)
    Plan(learning_rate=_LEARNING_RATE, seed=recipe.seed, checkpoints=checkpoints).fit(
        model.module, batches, ranking_loss
    )
    # The score is the sigmoid of the model's logit alone.
    files = {SCORER_FILE: scorer_graph(as_classifier(np.ones(1), 0.0)), RARITIES_FILE: b"{}"}
    config = model.config | {"answer_types": recipe.scheme, "shortlist": _SHORTLIST, "features": ["logit"]}
    sources = [*model.training_data, "TrecQA train-all", *(path.name for path in own_files)]
    return export_pair_model(model.module, model.tokenizer_json, "selector", out, config, files, training_data=sources)


def marked_pool(pool: Pool, scheme: Scheme, describer: Describer, tags: Mapping[str, TaggedSentence]) -> Pool:
    """A sentence that `tags` lacks is typed as it is when serving."""
    expected = describer.analyser.analyse(pool.question)
    if (kind := wanted_type(pool.question, expected)) is None:
        return pool
    entities = [
        tags[text].places_of(kind)
        if text in tags
        else find_entities(text, kind, expected.semantic_group, describer.terminology)
        for text in pool.texts
    ]
    return Pool.of_texts(*with_markers(scheme, kind, pool.question, pool.texts, entities), pool.labels)
