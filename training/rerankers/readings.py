"""What readers make of questions that they were not trained on: the reranker's training data."""

import pickle
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from rich.progress import track

from app.answering.finding import READING_BUDGET_CHARACTERS, Finder
from app.answering.records import Candidate, Selection
from app.answering.reranking.shortlist import SENTENCES_CONSULTED
from app.cli.console import stderr
from app.cli.output import written_whole
from app.corpus.documents import Document
from app.errors import InvalidInput
from app.evaluation.datasets import LabelledQuestion
from app.evaluation.unanswerable import swap_entities, swap_snippets
from app.inference.bundle import Bundle
from app.inference.in_order import in_order
from app.settings import Settings
from app.text.terminology import Terminology
from training.data_folder import retrieve
from training.folds import Fold
from training.resuming import checkpoint_file, checkpoint_folder

GIVEN, RETRIEVED = "passages given", "passages retrieved"
SWAPPED_SNIPPETS, SWAPPED_ENTITY = "snippets swapped", "entity swapped"


@dataclass(frozen=True)
class Case:
    """`original` is the text of the question that this one was made from, which decides its fold."""

    setting: str
    original: str
    question: LabelledQuestion


@dataclass(frozen=True)
class Reading:
    case: Case
    selection: Selection
    candidates: list[Candidate]


def make_cases(
    questions: Sequence[LabelledQuestion], terminology: Terminology, distractors: Sequence[Document] | None
) -> list[Case]:
    """With `distractors`, each question is also asked of a collection of those and of all the questions' passages."""
    factoids = [each for each in questions if each.kind == "factoid" and (each.answers or each.unanswerable)]
    answerable = [each for each in factoids if each.answers]
    cases = [Case(GIVEN, each.text, each) for each in factoids] + unanswerable_cases(answerable, terminology)
    if distractors is not None:
        found = retrieve(answerable, {each.id: each for each in [*_articles(questions), *distractors]}.values())
        for question, documents in zip(answerable, found, strict=True):
            cases.append(Case(RETRIEVED, question.text, replace(question, passages=tuple(documents))))
    return cases


def unanswerable_cases(questions: Sequence[LabelledQuestion], terminology: Terminology) -> list[Case]:
    text_of = {each.id: each.text for each in questions}
    swaps = {
        SWAPPED_SNIPPETS: swap_snippets(questions)[::2],
        SWAPPED_ENTITY: swap_entities(questions, terminology, seed=1),
    }
    return [Case(swap, text_of[each.id.rpartition("/")[0]], each) for swap, made in swaps.items() for each in made]


def _articles(questions: Sequence[LabelledQuestion]) -> list[Document]:
    texts: dict[str, dict[str, None]] = defaultdict(dict)
    for question in questions:
        for passage in question.passages:
            texts[passage.metadata.get("pmid") or question.id][passage.text] = None
    return [Document(name, "\n\n".join(parts)) for name, parts in texts.items()]


def read_out_of_fold(cases: Sequence[Case], readers: Sequence[Bundle], settings: Settings) -> list[Reading]:
    """Each case is read by the reader that held it out. A reader with no fold must have seen none of them."""
    folds = [Fold.parse(held) if (held := each.manifest.config.get("held_out")) else None for each in readers]
    if len(readers) > 1 and set(folds) != {Fold(number + 1, len(folds)) for number in range(len(folds))}:
        raise InvalidInput("invalid_folds", "Give one --fold-reader for each fold, each trained with --hold-out K/N.")
    readings = []
    for reader, fold in zip(readers, folds, strict=True):
        own = [case for case in cases if fold is None or fold.holds(case.original)]
        finder = Finder(settings.model_copy(update={"reader": str(reader.folder)}))
        saved = checkpoint_file(checkpoint_folder(settings), finder.fingerprints, READING_BUDGET_CHARACTERS, own)
        readings += _read_once(finder, own, saved, f"Reading with {reader.name}")
    return readings


def _read_once(finder: Finder, cases: Sequence[Case], saved: Path, label: str) -> list[Reading]:
    def read(case: Case) -> Reading:
        selection = finder.select(case.question.text, case.question.passages)
        kept = replace(selection, sentences=selection.sentences[:SENTENCES_CONSULTED])
        return Reading(case, kept, finder.read(selection))

    if not saved.exists():
        readings = list(track(in_order(read, cases), label, len(cases), console=stderr, transient=True))
        with written_whole(saved) as file:
            pickle.dump(readings, file)
    return pickle.loads(saved.read_bytes())
