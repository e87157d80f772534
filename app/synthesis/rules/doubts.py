"""The words that deny a claim or hold it back. A pair must keep them, or not be made."""

import re

from app.answering.records import Span

# In capitals, NO is nitric oxide.
DENIAL = (
    r"(?:(?-i:[Nn]o)|not|cannot|never|neither|nor|none|\w+n['’]t|fail(?:s|ed)?|unable|rarely|seldom|hardly|scarcely)"
)
HEDGE = (
    r"(?:may|might|could|would|perhaps|maybe|possibly|probably|potentially|presumably|apparently|theoretically"
    r"|allegedly|supposedly|reportedly|purportedly|(?:un)?likely|(?:seem|appear)(?:s|ed)? to|(?:thought|believed) to)"
)
DENIED, HEDGED = (re.compile(rf"(?i)\b{words}\b") for words in (DENIAL, HEDGE))
DOUBTED = re.compile(rf"(?i)\b(?:{DENIAL}|{HEDGE})\b")

# A sentence with any of these asks, supposes or takes back, and nothing in it is safe to ask about.
UNSETTLED = re.compile(
    r"""(?ix)\b(?:whether|if|unless|assuming|hypothes\w+|speculat\w+|myths?|aim(?:s|ed)?\ (?:\w+\ ){0,4}to
    |not\ (?:statistically\ )?significant(?:ly(?!\ \w))?|non-?significant(?:ly)?|reach\ (?:statistical\ )?significance
    |(?-i:NS)(?=\)))\b|\?|^(?:[\w ,/&]+:\ )?to\b"""
)
# Of the words before "that": "few trials have shown", "it remains to be established", "it has been suggested".
DISOWNED = re.compile(
    rf"(?i)\b(?:{DENIAL}|few|little|lack|weak|limited|insufficient|conflicting|false\w*|wrong\w*|errone\w+|retracted"
    r"|to (?:be )?\w+,? that|(?:been|was|is) suggested)\b"
)
_LARGE_P_VALUE = re.compile(r"\b[Pp] ?(?:> ?0?\.05|[=>] ?0?\.(?:[1-9]|0[6-9]|05[1-9]))")
_CLOSING_BRACKETS = re.compile(r"\s*\([^()]{0,200}\)")


def may_be_chance(claim: Span) -> bool:
    """Whether a P value above 0.05 stands in it, or in the brackets that close it."""
    closing = _CLOSING_BRACKETS.match(claim.source, claim.end)
    return _LARGE_P_VALUE.search(claim.quote + (closing[0] if closing else "")) is not None
