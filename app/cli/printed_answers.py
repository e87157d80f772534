"""A reply to a question, printed for a person."""

from collections.abc import Sequence

from rich.padding import Padding
from rich.text import Text

from app.answering.responses import AnswerResponse, Evidence, RankedAnswer
from app.cli.console import one_line, stdout
from app.corpus.documents import is_retracted

_QUOTES_SHOWN = 3


def print_answers(reply: AnswerResponse, is_filtered: bool) -> None:
    if not reply.answers:
        _print_no_answer(reply.nearest, is_filtered)
    elif reply.type == "summary":
        stdout.print(Text("In the sources' own words", "bold"))
        _print_quotes(reply.answers[0].evidence, len(reply.answers[0].evidence))
    else:
        _print_scored(reply)


def _print_scored(reply: AnswerResponse) -> None:
    for rank, answer in enumerate(reply.answers, 1):
        if rank > 1:
            stdout.print()
        title = {
            "factoid": f"{rank}. {answer.text}",
            "list": f"- {answer.text}",
            "yesno": answer.text.capitalize(),
        }[reply.type]
        _print_title(title, answer, reply.calibrated)
        if reply.type == "yesno":
            _print_sides(answer)
        else:
            _print_quotes(answer.evidence, _QUOTES_SHOWN)


def _print_no_answer(nearest: Sequence[Evidence], is_filtered: bool) -> None:
    if nearest:
        advice = "These sentences came nearest, and --min-score 0 shows weak guesses."
    else:
        advice = f"Nothing matched: try other words{', or fewer filters' if is_filtered else ''}."
    stdout.print(Text.assemble(("The text doesn't say. ", "bold"), advice))
    _print_quotes(nearest, _QUOTES_SHOWN)


def _print_title(title: str, answer: RankedAnswer, is_calibrated: bool) -> None:
    percent = min(max(round(answer.score * 100), 1), 99)
    score = f"{percent}% chance it is right" if is_calibrated else f"score {answer.score:.2f}, not calibrated"
    also = f"  also: {'; '.join(answer.variants)}" if answer.variants else ""
    stdout.print(Text.assemble((one_line(title), "bold"), (one_line(f"  ({score}){also}"), "dim")))


def _print_sides(answer: RankedAnswer) -> None:
    """A stance is relative to the answer, so under "No" the supporting quotes are those that say no."""
    for word, stance in ((answer.text, "supports"), ("no" if answer.text == "yes" else "yes", "opposes")):
        if side := [each for each in answer.evidence if each.stance == stance]:
            stdout.print(Text(f'\nEvidence for "{word}"', "green" if word == "yes" else "yellow"))
            _print_quotes(side, _QUOTES_SHOWN)


def _print_quotes(evidence: Sequence[Evidence], most: int) -> None:
    for each in evidence[:most]:
        _print_indented(_sentence(each), 3)
        # Left whole, so that a link can be clicked.
        stdout.print(Text("     ") + _citation(each))
    if rest := evidence[most:]:
        retracted = sum(is_retracted(each.metadata) for each in rest)
        warning = f", {retracted} of them RETRACTED" if retracted else ""
        stdout.print(Text(f"   And {len(rest)} more{warning}: --json has them all.", "dim"))


def _print_indented(text: Text, indent: int) -> None:
    if stdout.is_terminal:
        stdout.print(Padding(text, (0, 0, 0, indent), expand=False), soft_wrap=False)
    else:
        stdout.print(Text(" " * indent) + text)


def _sentence(evidence: Evidence) -> Text:
    sentence = one_line(evidence.context)
    if evidence.quote == evidence.context:
        return Text(sentence)
    start, end = evidence.start - evidence.context_start, evidence.end - evidence.context_start
    quote = (sentence[start:end], "bold reverse") if stdout.color_system else f"[[{sentence[start:end]}]]"
    return Text.assemble(sentence[:start], quote, sentence[end:])


def _citation(evidence: Evidence) -> Text:
    metadata = evidence.metadata
    authors = metadata.get("authors")
    if isinstance(authors, list):
        authors = authors and f"{authors[0]}{' et al.' if len(authors) > 1 else ''}"
    page = evidence.page and f"page {evidence.page}"
    details = [evidence.title, authors, metadata.get("journal"), metadata.get("year"), evidence.section, page]
    citation = " · ".join(str(each) for each in [*details, evidence.url or evidence.document_id] if each)
    return Text.assemble(("RETRACTED ", "bold red") if is_retracted(metadata) else "", (one_line(citation), "dim"))
