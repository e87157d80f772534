"""The ways of putting a question that change nothing of what it asks."""

import re

from app.answering.question_words import ASKING, COMMANDS

_REQUESTS = COMMANDS | {"summarize", "summarise", "tell", "outline", "compare", "discuss", "enumerate", "write"}
OPENERS = ASKING | _REQUESTS | {"whats", "what's", "what’s", "show", "find", "state", "review"}

_ASKS = "|".join(sorted(ASKING | {"if", "whether"}))
_COURTESY = re.compile(
    r"(?:(?:please|kindly|briefly),? "
    # In "Can you give aspirin to children?" the "you" is anyone, and the question wants a yes or no.
    r"|(?:can|could|would|will|do|does) (?:you|anyone) "
    rf"(?=(?:please|kindly|briefly|know|{'|'.join(sorted(_REQUESTS - {'give'}))})\b"
    r"|(?:give|show|find) (?:me|us|out|(?:the|an?) \w+ of)\b|find the )"
    rf"|(?:is it known|do we know|(?:can|may) i ask|check|determine|find out) (?=(?:{_ASKS})\b)"
    r"|(?:explain|assess|say) (?=if |whether )"
    r"|(?:tell (?:me|us)|know|i (?:wonder|was wondering)"
    r"|i(?: want| need| would like|['’]d like) to know),? (?!about))+",
    re.IGNORECASE,
)
_REQUEST_WORDS = re.compile(
    r"\b(?:summari[sz]e|summary|overview|outline|briefly|brief|explain|describe|discuss|enumerate|write|literature"
    r"|the evidence|is known|^(?:give|show|find|review|compare)|works?(?=\W*$))\b",
    re.IGNORECASE,
)
_COMMAND = re.compile(
    r"(?:(?:give|provide|show|find)(?: me)? (?:a list of )?"
    r"|(?:list|name|enumerate|identify):? )(?:of |all )*(?!wh(?:at|ich) )",
    re.IGNORECASE,
)


def without_courtesy(question: str) -> str:
    question = " ".join(question.split())
    courtesy = _COURTESY.match(question)
    return question[courtesy.end() :] if courtesy else question


def topic_of(request: str) -> str:
    """Without the words that ask for the answer, which no text on the subject needs to hold."""
    return _REQUEST_WORDS.sub("", without_courtesy(request))


def as_question(request: str) -> str:
    """Readers are trained on questions, so "List the signs of gout." becomes "What are the signs of gout?"."""
    request = without_courtesy(request)
    command = _COMMAND.match(request)
    return f"What are {request[command.end() :].rstrip('.? ')}?" if command else request
