"""The decoder's two ways of running, both on the CPU, with a generator small enough to work out by hand."""

import numpy as np
import pytest
from onnx import parser
from onnxruntime import OrtValue

from app.errors import TimedOut
from app.inference import resident
from app.inference.sessions import open_session
from app.inference.urgency import Work, current_work
from app.synthesis.decoding import Decoder
from app.synthesis.prompts import Prompt

# It copies its prompt. The cache's length tells it how far it has come.
ENCODER = """<ir_version: 8, opset_import: ["" : 17]>
encoder (int64[1, n] input_ids) => (int64[1, n] memory, int64[1, 0] cache) <int64[1] zero = {0}, int64[1] one = {1}> {
    memory = Identity(input_ids)
    cache = Slice(input_ids, zero, zero, one)
}"""
DECODER = """<ir_version: 8, opset_import: ["" : 17]>
decoder (int64[r, 1] token_ids, int64[r, n] memory, int64[r, w] cache)
=> (float[r, 10] logits, int64[r, v] "next.cache")
<int64 one = {1}, int64 ten = {10}, float[2] off_on = {0.0, 1.0}> {
    shape = Shape(cache)
    written = Gather(shape, one)
    wanted = Gather<axis = 1>(memory, written)
    logits = OneHot(wanted, ten, off_on)
    "next.cache" = Concat<axis = 1>(cache, token_ids)
}"""
END = 1
QUESTIONS = [[5], [3, 4, 5, 6, 7], [9, 8], [4, 4, 4]]
PROMPTS = [Prompt([*each, END], [0] * (len(each) + 1), {}) for each in QUESTIONS]


@pytest.fixture(params=["cpu", "as on a gpu"])
def decoder(request, monkeypatch):
    sessions = [open_session(parser.parse_model(text).SerializeToString()) for text in (ENCODER, DECODER)]
    decoder = Decoder(*sessions, {"start_token": 0, "end_token": END, "unknown_token": 2})
    if request.param != "cpu":
        decoder._encoder.is_on_gpu = decoder._decoder.is_on_gpu = True
        monkeypatch.setattr(resident, "cpu_workers", lambda: pytest.fail("A GPU's work waited for a core."))
    return decoder


def test_rows_that_end_at_different_steps_keep_their_own_tokens_and_biases(decoder):
    def only_sevens(question, logits):
        logits[7] += 2 * (len(question) < 3)

    assert decoder.decode(PROMPTS) == QUESTIONS
    assert decoder.decode(PROMPTS, [lambda *_: None] * 3 + [only_sevens]) == [*QUESTIONS[:3], [7, 7, 7]]


def test_memory_and_cache_stay_on_the_device_between_steps(decoder):
    state = decoder.encode(PROMPTS)
    memory = state["memory"]
    for token in (6, 7):
        state["token_ids"][:] = token
        decoder.step(state)
    assert state["memory"] is memory and all(isinstance(state[name], OrtValue) for name in ("memory", "cache"))
    assert np.asarray(state["cache"]).tolist() == [[6, 7]] * 4


def test_a_gpu_reads_nothing_back_but_logits_once_decoding_has_begun(decoder, monkeypatch):
    state, read, to_host = decoder.encode(PROMPTS), set(), OrtValue.numpy
    monkeypatch.setattr(decoder, "encode", lambda _: state)
    monkeypatch.setattr(OrtValue, "numpy", lambda value: read.add(tuple(value.shape())) or to_host(value))
    decoder.decode(PROMPTS)
    assert (read == {(4, 10)}) == decoder._decoder.is_on_gpu


def test_abandoned_work_stops_at_the_next_step(decoder):
    state = decoder.encode(PROMPTS)
    token = current_work.set(Work(is_bulk=True, is_abandoned=True))
    try:
        with pytest.raises(TimedOut):
            decoder.step(state)
    finally:
        current_work.reset(token)
