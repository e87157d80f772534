"""Synthetic pairs as the thesis makes them: the tagger's best answers and a question for each, with no filter."""

import json
import random
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from app.answering.records import Span
from app.corpus.documents import Document
from app.evaluation.metrics import reciprocal_rank
from app.evaluation.splits import read_split
from app.inference.catalogue import active_bundle
from app.inference.model import PairModel
from app.service import Service
from app.settings import Settings
from app.synthesis.prompts import cue_at
from app.synthesis.proposing import Proposer
from app.synthesis.records import Options, Pruning
from app.synthesis.vocabularies import Vocabularies
from app.synthesis.writers import ClozeWriter, NeuralWriter
from benchmarks.tables import table
from benchmarks.thaker import models
from benchmarks.thaker.study import Study
from training.answer_places import answer_places, cited_pmids, sentences_in
from training.generators.bilstm import CONTEXTS

PAIRS = 2300
PRUNINGS: tuple[Pruning, ...] = ("binary", "biomedical")

_ANSWERS_PER_ABSTRACT = 4


@dataclass(frozen=True)
class Recipe:
    """`context` None is the cloze rule. Otherwise one generator serves for both, as in the thesis."""

    pruning: Pruning
    context: str | None


def synthetic_pairs(study: Study, recipe: Recipe) -> Path:
    tagger, generator = models.tagger(study), models.generator(study)
    settings = study.settings(tagger=tagger, generator=generator)
    answers = study.result(f"answers-{recipe.pruning}", lambda: list(_answers(study, settings, recipe.pruning)))

    def written() -> Iterator[tuple[str, str, str]]:
        writer = NeuralWriter(active_bundle("generator", settings), settings) if recipe.context else ClozeWriter()
        context = CONTEXTS[recipe.context] if recipe.context else writer.context
        for text, spans in answers:
            questions = writer.write([cue_at(text, sentences_in(text), start, end, context) for start, end in spans])
            yield from ((asked, text[start:end], text) for asked, (start, end) in zip(questions, spans, strict=True))

    name = f"pairs-{recipe.pruning}-{recipe.context or 'cloze'}.jsonl"
    return study.made(study.folder / name, lambda path: _write(written(), path))


def default_pairs(study: Study) -> Path:
    """The shipped tagger's answers and flan-t5's questions, where the readers confirm them. It takes hours."""

    def written() -> Iterator[tuple[str, str, str]]:
        with Service(study.settings()) as service:
            unedited = service.synthesisers.get(None).plain()
            for harvest in unedited.harvest_all(_sources(study), Options()):
                yield from ((pair.question, pair.answer.quote, pair.context.quote) for pair in harvest.pairs)

    return study.made(study.work / "pairs-default.jsonl", lambda path: _write(written(), path))


def tagging(study: Study) -> str:
    """How often the real answer of a dev factoid is among the proposals from the snippet that best supports it."""
    cases = [
        (each, places[0].text) for each in read_split(study.data, "dev", "factoid") if (places := answer_places(each))
    ]
    proposer, rows = _proposer(study, study.settings(tagger=models.tagger(study))), []
    for pruning in PRUNINGS:
        proposed = [[each.quote for each in _proposed(proposer, text, pruning)] for _, text in cases]
        ranks = [reciprocal_rank(own, question.synonyms) for own, (question, _) in zip(proposed, cases, strict=True)]
        shares = (sum(rank >= least for rank in ranks) / len(cases) for least in (1, 1 / 3))
        rows.append([pruning, f"{sum(map(len, proposed)) / len(cases):.1f}", *(f"{share:.0%}" for share in shares)])
    return table([f"Pruning ({len(cases)} snippets)", "Proposals a snippet", "First is right", "One of three is"], rows)


def _sources(study: Study) -> list[Document]:
    cited = cited_pmids(read_split(study.data, "train")) - study.held_out
    abstracts = [each for each in study.abstracts if each.metadata.get("pmid") in cited]
    return random.Random(0).sample(abstracts, len(abstracts))


def _answers(study: Study, settings: Settings, pruning: Pruning) -> Iterator[tuple[str, list[tuple[int, int]]]]:
    proposer, count = _proposer(study, settings), 0
    for abstract in _sources(study):
        if spans := _proposed(proposer, abstract.text, pruning)[:_ANSWERS_PER_ABSTRACT]:
            yield abstract.text, [(span.start, span.end) for span in spans]
        if (count := count + len(spans)) >= PAIRS:
            return


def _proposer(study: Study, settings: Settings) -> Proposer:
    tagger = PairModel(active_bundle("tagger", settings), settings)
    return Proposer(tagger.encoder, tagger.run, study.terminology, Vocabularies(tagger.bundle, study.terminology))


def _proposed(proposer: Proposer, text: str, pruning: Pruning) -> list[Span]:
    sentences = [Span(Document("text", text), "text", *each) for each in sentences_in(text)]
    return [proposal.span for proposal in proposer.propose(sentences, pruning)]


def _write(pairs: Iterable[tuple[str, str, str]], path: Path) -> None:
    with path.open("w") as file:
        for number, (question, answer, context) in enumerate(islice(pairs, PAIRS)):
            print(json.dumps({"id": number, "question": question, "answer": answer, "context": context}), file=file)
