from typing import TYPE_CHECKING, Annotated

import typer
from rich.text import Text

from app.cli.console import stdout

if TYPE_CHECKING:
    from app.answering.records import Answer, Candidate

_EVIDENCE_SHOWN = 3
# A document's control characters would otherwise reach the terminal as commands.
_CONTROLS_TO_SPACES = dict.fromkeys([*range(0x20), *range(0x7F, 0xA0)], " ")


def ask(
    question: str,
    collection: Annotated[str | None, typer.Option(help="If left out: `default`, or the only collection.")] = None,
    top_k: Annotated[int, typer.Option(min=1, help="The most answers to give.")] = 5,
    min_score: Annotated[float | None, typer.Option(min=0, max=1, help="0 shows every ranked candidate.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the body that POST /answer returns.")] = False,
) -> None:
    """Answer a question from a collection."""
    from app.answering.records import Query
    from app.answering.responses import AnswerResponse
    from app.service import Service
    from app.settings import Settings

    # Bytes that are not valid in the terminal's encoding arrive as lone surrogates.
    question = question.encode(errors="replace").decode().strip()
    if not question:
        raise typer.BadParameter("the question is empty")
    with Service(Settings()) as service:
        result = service.answer(Query(question, collection=collection, top_k=top_k, min_score=min_score))
    if as_json:
        print(AnswerResponse.of(result).model_dump_json(indent=2))
        return
    for rank, answer in enumerate(result.answers, 1):
        _print_answer(rank, answer)
    if not result.answers:
        stdout.print("The text doesn't say. --min-score 0 shows the nearest candidates.")


def _printable(text: str, style: str = "") -> Text:
    return Text(text.translate(_CONTROLS_TO_SPACES), style)


def _print_answer(rank: int, answer: "Answer") -> None:
    also = f"  also: {'; '.join(answer.variants)}" if answer.variants else ""
    stdout.print(_printable(f"{rank}. {answer.text}", "bold") + _printable(f"  ({answer.score:.2f}){also}", "dim"))
    for evidence in answer.evidence[:_EVIDENCE_SHOWN]:
        sentence = _printable(evidence.context.quote)
        sentence.stylize(
            "reverse", evidence.span.start - evidence.context.start, evidence.span.end - evidence.context.start
        )
        stdout.print(Text("   ") + sentence)
        stdout.print(Text("     ") + _citation(evidence))


def _citation(evidence: "Candidate") -> Text:
    document = evidence.span.document
    authors = document.metadata.get("authors")
    if isinstance(authors, list):
        authors = authors and f"{authors[0]}{' et al.' if len(authors) > 1 else ''}"
    part = document.part_at(evidence.span.start) if evidence.span.field == "text" else None
    page = part and part.page and f"page {part.page}"
    details = [document.title, authors, document.metadata.get("journal"), document.metadata.get("year"), page]
    citation = _printable(" · ".join(str(each) for each in [*details, document.url or document.id] if each), "dim")
    return Text("RETRACTED ", "bold red") + citation if document.metadata.get("retracted") else citation
