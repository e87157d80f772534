"""The second stage: a question for each answer, from a model or from the cloze rule."""

import re
from collections.abc import Sequence
from typing import Protocol

from app.inference.bundle import TOKENIZER_FILE, Bundle
from app.inference.cache import ensure_built, usable_precision
from app.inference.devices import choose_device
from app.inference.sessions import open_session
from app.settings import Settings
from app.synthesis.decoding import DECODER_FILE, ENCODER_FILE, Decoder
from app.synthesis.prompts import Cue, Prompt, PromptEncoder
from app.synthesis.steering import CopyBias
from app.text.section_labels import after_label

_FINAL_ARTICLE = re.compile(r"\b(?:[Tt]he|[Aa]n?) $")


class Writer(Protocol):
    @property
    def context(self) -> Sequence[int]:
        """How many sentences a cue takes before and after the answer's own."""

    def write(self, cues: Sequence[Cue]) -> list[str]: ...


class ClozeWriter:
    """Thaker's rule: the sentence, with "what" in the answer's place."""

    context = (0, 0)

    def write(self, cues: Sequence[Cue]) -> list[str]:
        return list(map(_cloze, cues))


def _cloze(cue: Cue) -> str:
    opening = _FINAL_ARTICLE.sub("", cue.before[after_label(cue.before + cue.answer) :])
    return f"{opening}{'what' if opening else 'What'}{cue.after.rstrip('.!?;: ')}?"


class NeuralWriter:
    def __init__(self, bundle: Bundle, settings: Settings) -> None:
        config, device = bundle.manifest.config, choose_device(settings.device, settings.precision)
        encoder, decoder = (
            open_session(ensure_built(bundle, device.precision, settings.cache_dir, graph), device.provider)
            for graph in (ENCODER_FILE, DECODER_FILE)
        )
        self.bundle, self.precision = bundle, usable_precision(bundle, device.precision)
        self.provider: str = decoder.get_providers()[0]
        self.context: Sequence[int] = config["context"]
        self._prompts = PromptEncoder(bundle.file(TOKENIZER_FILE).read_text("utf-8"), config)
        self._decoder = Decoder(encoder, decoder, config)

    def write(self, cues: Sequence[Cue], *, closely: bool = False) -> list[str]:
        """As one batch."""
        prompts = [self._prompts.prompt(cue) for cue in cues]
        written = self._decoder.decode(prompts, list(map(self._copy_bias, cues, prompts)) if closely else ())
        return [self._prompts.question(*each) for each in zip(written, prompts, strict=True)]

    def _copy_bias(self, cue: Cue, prompt: Prompt) -> CopyBias:
        *sides, asking = (
            self._prompts.question_ids(text, prompt)[:-1] for text in (cue.before, cue.after.rstrip("."), "Why?")
        )
        return CopyBias(sides, asking[-1])
