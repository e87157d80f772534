"""transformers in fp32, a question at a time, written as someone who wanted speed would."""

from pathlib import Path

import torch
from transformers import AutoModelForQuestionAnswering, AutoTokenizer

from app.evaluation.datasets import LabelledQuestion
from app.evaluation.metrics import BIOASQ_RANKS

_LONGEST_ANSWER_TOKENS = 30
# Enough that five are left once repeats are removed.
_SPANS = 20


class TransformersReader:
    """A question's distinct passages are one padded batch, and only the best spans leave the device."""

    def __init__(self, checkpoint: Path, device: str, max_tokens: int) -> None:
        self._tokenizer = AutoTokenizer.from_pretrained(checkpoint)
        self._model = AutoModelForQuestionAnswering.from_pretrained(checkpoint, dtype=torch.float32).to(device).eval()
        self._device, self._max_tokens = device, max_tokens

    @torch.inference_mode()
    def __call__(self, question: LabelledQuestion) -> list[str]:
        if not (texts := list(dict.fromkeys(passage.text for passage in question.passages))):
            return []
        batch = self._tokenizer(
            [question.text] * len(texts),
            texts,
            truncation="only_second",
            max_length=self._max_tokens,
            stride=self._max_tokens // 3,
            return_overflowing_tokens=True,
            padding=True,
            return_tensors="np",
        )
        sources, rows = batch.pop("overflow_to_sample_mapping"), batch.encodings
        logits = self._model(**{name: torch.from_numpy(ids).to(self._device) for name, ids in batch.items()})
        outside = torch.tensor([[part != 1 for part in row.sequence_ids] for row in rows], device=self._device)
        # Less the "no answer" logits, so that passages compare.
        start, end = (
            (each - each[:, :1]).masked_fill(outside, -torch.inf) for each in (logits.start_logits, logits.end_logits)
        )
        ends = torch.nn.functional.pad(end, (0, _LONGEST_ANSWER_TOKENS - 1), value=-torch.inf)
        scores = start[:, :, None] + ends.unfold(1, _LONGEST_ANSWER_TOKENS, 1)
        best = scores.flatten().topk(_SPANS)
        answers = []
        for score, place in zip(best.values.tolist(), best.indices.tolist(), strict=True):
            if score > -torch.inf:
                token, length = divmod(place, _LONGEST_ANSWER_TOKENS)
                row, first = divmod(token, start.shape[1])
                offsets = rows[row].offsets
                answers.append(texts[sources[row]][offsets[first][0] : offsets[first + length][1]].strip())
        return list(dict.fromkeys(answers))[:BIOASQ_RANKS]
