"""`python -m benchmarks.stock_trainer BASE ROWS.json OUT` fine-tunes a reader with transformers' Trainer and peft."""

import json
import sys
from pathlib import Path

from peft import LoraConfig, get_peft_model
from transformers import (
    AutoModelForQuestionAnswering,
    AutoTokenizer,
    DataCollatorWithPadding,
    Trainer,
    TrainingArguments,
)


def main(base: str, job_file: str, out: str) -> None:
    """The file holds tokenised `rows`, the adapter's `rank` and some of the Trainer's `arguments`."""
    job = json.loads(Path(job_file).read_bytes())
    adapter = LoraConfig(
        r=job["rank"],
        lora_alpha=2 * job["rank"],
        target_modules=["query", "key", "value", "dense"],
        task_type="QUESTION_ANS",
    )
    model = get_peft_model(AutoModelForQuestionAnswering.from_pretrained(base), adapter)
    arguments = TrainingArguments(
        out,
        num_train_epochs=1,
        train_sampling_strategy="group_by_length",
        optim="adamw_torch_fused",
        save_strategy="no",
        report_to="none",
        **job["arguments"],
    )
    collator = DataCollatorWithPadding(AutoTokenizer.from_pretrained(base))
    trainer = Trainer(model, arguments, collator, job["rows"])
    trainer.train()
    trainer.save_model()


if __name__ == "__main__":
    main(*sys.argv[1:])
