"""Checking a generator's two graphs against torch."""

from collections.abc import Callable

import numpy as np
import torch

from app.inference.bundle import TOKENIZER_FILE, Bundle
from app.inference.compile import compile_model
from app.inference.sessions import open_session
from app.synthesis.decoding import DECODER_FILE, ENCODER_FILE, Decoder
from app.synthesis.prompts import Cue, Prompt, PromptEncoder

_PARITY_CUES = [Cue("", "Infliximab", " binds TNF-α."), Cue("Serum IL-6 fell by 40% " * 20, "in a week", ".")]
_PARITY_QUESTION = "Which antibody binds TNF?"


def decoding_difference(bundle: Bundle, logits_in_torch: Callable[[Prompt, list[int]], torch.Tensor]) -> float:
    """The largest difference in any logit, at every step of a question, for prompts of two lengths in one batch."""
    config = bundle.manifest.config
    graphs = (compile_model(bundle, "fp32", file=file).SerializeToString() for file in (ENCODER_FILE, DECODER_FILE))
    decoder = Decoder(open_session(next(graphs)), open_session(next(graphs)), config)
    encoder = PromptEncoder(bundle.file(TOKENIZER_FILE).read_text("utf-8"), config)
    prompts = [encoder.prompt(cue) for cue in _PARITY_CUES]
    question = encoder.question_ids(_PARITY_QUESTION, prompts[0])
    state, steps = decoder.encode(prompts), []
    for token in question:
        steps.append(decoder.step(state))
        state["token_ids"][:] = token
    with torch.no_grad():
        expected = [logits_in_torch(each, question) for each in prompts]
    return float(np.abs(np.stack(steps, axis=1) - np.stack(expected)).max())
