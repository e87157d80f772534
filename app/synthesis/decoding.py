"""The generator stage: prompts in, the questions' tokens out.

A generator has two graphs. `encoder.onnx` takes one row of `input_ids`, with `answer_mask` if it wants it, and gives
any number of tensors, each with rows first. `decoder.onnx` takes those by name, the last `token_ids` and the prompts'
`attention_mask`, and gives the next token's `logits`. Its output `next.NAME` is its input NAME at the next step: a
key-value cache, or a recurrent state.

From the first step to the last, those tensors stay on the decoder's device. Only tokens and logits cross.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnxruntime import InferenceSession

from app.inference.resident import ResidentGraph
from app.synthesis.prompts import Prompt

ENCODER_FILE = "encoder.onnx"
DECODER_FILE = "decoder.onnx"
NEXT = "next."
MAX_QUESTION_TOKENS = 48

# Dropping finished rows copies every cache, so it waits until they are this share of the batch.
_FINISHED_SHARE = 0.25

# Each is a NumPy array, or an OrtValue on the device.
Tensors = dict[str, Any]
# Given a question so far, it changes the next token's logits in place.
Bias = Callable[[Sequence[int], NDArray[np.float32]], None]


class Decoder:
    def __init__(self, encoder: InferenceSession, decoder: InferenceSession, config: Mapping[str, Any]) -> None:
        self._carried = {each.name for each in decoder.get_outputs() if each.name.startswith(NEXT)}
        self._encoder, self._decoder = ResidentGraph(encoder), ResidentGraph(decoder, kept=self._carried)
        self._start, self._end, self._unknown = (config[f"{name}_token"] for name in ("start", "end", "unknown"))

    def decode(self, prompts: Sequence[Prompt], biases: Sequence[Bias] = ()) -> list[list[int]]:
        """Greedily, as one batch, with a bias for each prompt or none. A question at the limit is cut there."""
        questions: list[list[int]] = [[] for _ in prompts]
        rows, finished = np.arange(len(prompts)), np.zeros(len(prompts), bool)
        state = self.encode(prompts)
        for _ in range(MAX_QUESTION_TOKENS):
            logits = self.step(state)
            for row, own in zip(rows.tolist(), logits, strict=True) if biases else ():
                biases[row](questions[row], own)
            logits[:, self._unknown] = -np.inf
            state["token_ids"] = logits.argmax(axis=1)[:, None]
            finished |= state["token_ids"][:, 0] == self._end
            for row, token in zip(rows[~finished], state["token_ids"][~finished, 0].tolist(), strict=True):
                questions[row].append(token)
            if finished.all():
                break
            # A GPU takes a small batch's rows side by side, so there a finished row costs less than dropping it.
            if finished.mean() >= _FINISHED_SHARE and not self._decoder.is_on_gpu:
                state = {name: np.asarray(tensor)[~finished] for name, tensor in state.items()}
                rows, finished = rows[~finished], finished[~finished]
        return questions

    def encode(self, prompts: Sequence[Prompt]) -> Tensors:
        """The decoder's first inputs. Each prompt is encoded alone, which wastes nothing on padding."""
        rows = []
        for prompt in prompts:
            ids, answer = np.array([[prompt.token_ids], [prompt.answer_mask]], np.int64)
            first = {"token_ids": np.array([[self._start]], np.int64), "attention_mask": np.ones_like(ids)}
            rows.append(self._encoder.run({"input_ids": ids, "answer_mask": answer}) | first)
        state: Tensors = {name: _stacked([np.asarray(row[name]) for row in rows]) for name in rows[0]}
        # What the first step replaces may be empty, and is left for that step to copy.
        replaced = {"token_ids", *(name.removeprefix(NEXT) for name in self._carried)}
        return state | {name: self._decoder.on_device(state[name]) for name in state.keys() - replaced}

    def step(self, state: Tensors) -> NDArray[np.float32]:
        """The logits of each row's next token. Moves `state` on, but for its `token_ids`, a NumPy array."""
        outputs = self._decoder.run(state)
        state.update({name.removeprefix(NEXT): outputs[name] for name in self._carried})
        return outputs["logits"].numpy()


def _stacked(rows: Sequence[NDArray]) -> NDArray:
    """Padded with zeros along whichever axis counts tokens."""
    stack = np.zeros((len(rows), *np.max([row.shape[1:] for row in rows], axis=0)), rows[0].dtype)
    for place, row in zip(stack, rows, strict=True):
        place[tuple(slice(size) for size in row.shape[1:])] = row[0]
    return stack
