"""The served reader's weights in other hands, which tells the pipeline's share of a ratio from the model's."""

from collections import defaultdict
from pathlib import Path

import numpy as np
from onnxruntime import InferenceSession, SessionOptions
from tokenizers import Tokenizer

from app.evaluation.datasets import LabelledQuestion
from app.inference.bundle import TOKENIZER_FILE, Bundle
from app.inference.cache import ensure_built
from app.inference.cores import usable_cores
from app.inference.devices import choose_device
from app.inference.sessions import CPU
from app.settings import Settings

_LONGEST_ANSWER_TOKENS = 30


def checkpoint(bundle: Bundle, folder: Path) -> Path:
    """Saves a reader, its adapter merged, as transformers loads it."""
    from transformers import AutoModelForQuestionAnswering, AutoTokenizer

    from training.export.checkpoints import bundle_checkpoint

    loaded = bundle_checkpoint(bundle, AutoModelForQuestionAnswering)
    loaded.model.save_pretrained(folder)
    AutoTokenizer.from_pretrained(loaded.model.name_or_path).save_pretrained(folder)
    return folder


class PlainLoop:
    """medspan's own int8 graph on every core, a passage at a time. Each passage votes for its best span."""

    def __init__(self, bundle: Bundle, settings: Settings) -> None:
        options = SessionOptions()
        options.intra_op_num_threads = usable_cores()
        built = ensure_built(bundle, choose_device("cpu", settings.precision).precision, settings.cache_dir)
        self._session = InferenceSession(built, options, [CPU])
        self._tokenizer = Tokenizer.from_file(str(bundle.file(TOKENIZER_FILE)))
        self._tokenizer.enable_truncation(bundle.manifest.config["max_tokens"], strategy="only_second")

    def ranked(self, question: LabelledQuestion) -> list[str]:
        votes: defaultdict[str, float] = defaultdict(float)
        for passage in question.passages:
            pair = self._tokenizer.encode(question.text, passage.text)
            inputs = {"input_ids": pair.ids, "token_type_ids": pair.type_ids, "attention_mask": pair.attention_mask}
            (starts,), (ends,) = self._session.run(None, {name: np.array([row]) for name, row in inputs.items()})
            tokens = np.flatnonzero([each == 1 for each in pair.sequence_ids])
            odds = np.exp((starts[tokens, None] - starts[0] + ends[tokens] - ends[0]) / 2)
            if odds.size:
                odds = np.triu(np.tril(odds, _LONGEST_ANSWER_TOKENS))
                first, last = tokens[list(np.unravel_index(odds.argmax(), odds.shape))]
                votes[passage.text[pair.offsets[first][0] : pair.offsets[last][1]].strip().lower()] += odds.max()
        return sorted(votes, key=lambda text: -votes[text])
