"""Gathering the cases, and training the adapter on them."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

import torch

from app.answering.finding import Finder
from app.inference.pairs import PairEncoder
from training.adapters import Adapter
from training.batching import padded
from training.judges.cases import Case, Label
from training.judges.data import Material
from training.judges.findings import Names, result_cases, title_cases
from training.judges.labelled import claim_cases, conclusion_cases, factoid_cases, yes_no_cases
from training.judges.network import JudgeNetwork
from training.judges.trials import trial_cases
from training.plan import Plan

_CLASSES: dict[Label, list[int]] = {"yes": [0], "no": [1], "silent": [2], "not_yes": [1, 2]}
_LONGEST_ROW_TOKENS = 128
_TRIALS_FOR_EACH_QUESTION = 1.7
_RESULT_SENTENCES = 250
_TYPED_CARELESSLY = 0.1


@dataclass(frozen=True, slots=True)
class Example:
    rows: tuple[tuple[int, ...], ...]
    label: Label


def gather_cases(material: Material, finder: Finder, seed: int) -> dict[str, list[Case]]:
    generator, names = random.Random(seed), Names(material.abstracts, finder.terminology)
    trials = int(len(material.yes_no) * _TRIALS_FOR_EACH_QUESTION)
    sources = {
        "yes/no": yes_no_cases(material.yes_no, finder.select, generator),
        "conclusions": conclusion_cases(material.studies, generator),
        "claims": claim_cases(material.claims),
        "factoids": factoid_cases(material.factoids, generator),
        "titles": title_cases(material.abstracts, names, generator),
        "results": result_cases(material.abstracts, names, _RESULT_SENTENCES, generator),
        "trials": trial_cases(names.of_group["CHEM"], names.of_group["DISO"], trials, generator),
    }
    return {name: [case for case in cases if case.sentences] for name, cases in sources.items()}


def make_examples(cases: Sequence[Case], encoder: PairEncoder, seed: int) -> list[Example]:
    generator, examples = random.Random(seed), []
    for case in cases:
        question = case.question.lower().rstrip("?") if generator.random() < _TYPED_CARELESSLY else case.question
        rows = [tuple(own[0].row.token_ids) for own in encoder.windows(question, case.sentences) if own]
        if rows := [row for row in rows if len(row) <= _LONGEST_ROW_TOKENS]:
            examples.append(Example(tuple(rows), case.label))
    return examples


def fit(network: JudgeNetwork, examples: Sequence[Example], plan: Plan) -> Adapter:
    """Train `network` in place, and return the adapter that is now merged into it."""
    batches = plan.batches(examples, lambda each: max(map(len, each.rows)))
    return plan.fit_adapter(network, batches, _loss, network.adapted_layers())


def _loss(model: torch.nn.Module, batch: Sequence[Example]) -> torch.Tensor:
    """A case's rows are mixed before they are scored, so one that doesn't bear on the question may stay silent. It may
    not contradict the label, which the second term sees to."""
    ids = padded([row for each in batch for row in each.rows], -1)
    rows = model(ids, ids >= 0).logits.log_softmax(-1)
    losses = []
    for example, own in zip(batch, rows.split([len(each.rows) for each in batch]), strict=True):
        mixed = own.logsumexp(0).log_softmax(0)
        losses.append(-mixed[_CLASSES[example.label]].logsumexp(0))
        if example.label in ("yes", "no"):
            losses.append(-0.5 * mixed[:2].log_softmax(0)[_CLASSES[example.label][0]])
    return torch.stack(losses).sum() / len(batch)
