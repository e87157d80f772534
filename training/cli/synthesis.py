"""`medspan-train tagger` and `generator`. They are classes, to inherit their options: making one runs the command."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from app.errors import InvalidInput
from training.cli.options import Count, Files, Minutes, Out, Seed, announce, refuse_options, terminology_in_use

if TYPE_CHECKING:
    from training.answer_places import Questions
    from training.plan import Plan
    from training.recurrent.start import Start


@dataclass(kw_only=True)
class _Command:
    files: Files
    out: Out
    general: Annotated[
        list[Path] | None, typer.Option(help="A file of general questions, such as SQuAD. Repeatable.")
    ] = None
    held_out: Annotated[
        list[Path] | None, typer.Option(help="A BioASQ file whose cited articles must stay unseen. Repeatable.")
    ] = None
    base: Annotated[
        str | None,
        typer.Option(
            help="A hub name or folder in place of the shipped model's base; or a BiLSTM bundle to go on from."
        ),
    ] = None
    repeats: Annotated[int, typer.Option(min=1, help="How often an epoch shows each example of FILES.")] = 2
    epochs: Count = 1
    rank: Count = 8
    learning_rate: Annotated[float | None, typer.Option(min=0, help="By default, one that suits the model.")] = None
    batch_size: Count = 128
    minutes: Minutes = None
    seed: Seed = 0
    architecture: Annotated[Literal["transformer", "bilstm"], typer.Option(case_sensitive=False)] = "transformer"
    vectors: Annotated[Path | None, typer.Option(help="BiLSTM: the word vectors of a new model.")] = None
    hidden: Annotated[int, typer.Option(min=1, help="BiLSTM: the size of a new model's LSTMs.")] = 100

    @cached_property
    def unseen(self) -> set[str]:
        from training.answer_places import cited_pmids
        from training.files import read_questions

        return cited_pmids(read_questions(self.held_out))

    def questions(self, *other_sources: Path) -> "Questions":
        from training.answer_places import Questions, answer_places, factoids_apart_from, no_answers_found
        from training.files import read_questions

        domain, general = (
            factoids_apart_from(read_questions(each), self.unseen) for each in (self.files, self.general)
        )
        if not any(map(answer_places, domain)):
            raise no_answers_found()
        sources = [path.name for path in [*(self.general or []), *self.files, *other_sources]]
        return Questions(domain, sources, general, self.repeats)

    def start(self, usual_base: str) -> "Start | str":
        """A BiLSTM's, or a transformer's hub name or folder."""
        if self.architecture == "transformer":
            refuse_options("--architecture bilstm", vectors=self.vectors)
            return self.base or usual_base
        from training.recurrent.start import Start

        return Start(self.architecture, self.vectors, self.base, self.hidden, self.seed)

    def plan(self, **usual_rates: float) -> "Plan":
        from training.plan import Plan

        return Plan(
            learning_rate=self.learning_rate or usual_rates[self.architecture],
            batch_size=self.batch_size,
            epochs=self.epochs,
            minutes=self.minutes,
            rank=self.rank,
            seed=self.seed,
        )


@dataclass(kw_only=True)
class Tagger(_Command):
    """Train the tagger that proposes answers. Run the same command again to resume it."""

    articles: Annotated[
        list[Path],
        typer.Option(help="Unlabelled literature, for the biomedical word list and for sentences nobody asked about."),
    ]
    general_words: Annotated[
        Path,
        typer.Option(help="Everyday words, one at the start of each line, as in GloVe.", exists=True, dir_okay=False),
    ]

    def __post_init__(self) -> None:
        from training.files import read_documents

        start, questions = self.start("deepset/tinyroberta-squad2"), self.questions(*self.articles, self.general_words)
        articles = [each for each in read_documents(self.articles) if each.metadata.get("pmid") not in self.unseen]
        if not articles:
            raise InvalidInput("nothing_to_learn", "--articles gives no document to take biomedical words from.")
        from training.taggers.command import train_tagger

        plan = self.plan(transformer=1e-3, bilstm=5e-3)
        announce(train_tagger(start, plan, questions, articles, self.general_words, terminology_in_use(), self.out))


@dataclass(kw_only=True)
class Generator(_Command):
    """Teach flan-t5 or a BiLSTM to write questions. Run the same command again to resume it."""

    epochs: Count = 2
    rank: Count = 4
    context: Annotated[
        Literal["sentences", "paragraph"] | None,
        typer.Option(help="BiLSTM: it reads the answer's sentence and the one before (the default), or the paragraph."),
    ] = None

    def __post_init__(self) -> None:
        start, questions = self.start("google/flan-t5-base"), self.questions()
        plan = self.plan(transformer=2e-3, bilstm=6e-3)
        if isinstance(start, str):
            refuse_options("--architecture bilstm", context=self.context)
            from training.generators.t5 import train_t5_generator

            announce(train_t5_generator(start, plan, questions, self.out))
        else:
            from training.generators.bilstm import train_bilstm_generator

            announce(train_bilstm_generator(start, plan, self.context or "sentences", questions, self.out))
