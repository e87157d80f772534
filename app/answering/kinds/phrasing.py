"""The ways of putting a question that change nothing of what it asks."""

import re

from app.answering.question_words import ASKING, COMMANDS

OPENERS = ASKING | COMMANDS | {"summarize", "summarise", "tell", "outline", "compare", "discuss", "enumerate"}

_COURTESY = re.compile(
    r"(?:(?:please|kindly),? "
    rf"|(?:can|could|would|will|do) (?:you|anyone) (?=please|know|{'|'.join(sorted(OPENERS))})"
    r"|(?:tell (?:me|us)|know|i wonder|i (?:want|need|would like) to know),? (?!about))+",
    re.IGNORECASE,
)
_COMMAND = re.compile(
    r"(?:(?:give|provide)(?: me)? (?:a list of )?|(?:list|name|enumerate|identify):? )(?:of |all )*(?!wh(?:at|ich) )",
    re.IGNORECASE,
)


def without_courtesy(question: str) -> str:
    question = " ".join(question.split())
    courtesy = _COURTESY.match(question)
    return question[courtesy.end() :] if courtesy else question


def as_question(request: str) -> str:
    """Readers are trained on questions, so "List the signs of gout." becomes "What are the signs of gout?"."""
    request = without_courtesy(request)
    command = _COMMAND.match(request)
    return f"What are {request[command.end() :].rstrip('.? ')}?" if command else request
