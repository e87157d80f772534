"""What the rules about a study share."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from app.answering.excerpts import sentences_of
from app.answering.records import Span
from app.corpus.documents import Document
from app.text.section_labels import after_label

LONGEST_ABSTRACT = 40
_OPENING_SENTENCES = 25
PEOPLE = (
    r"(?:(?:in|out)?patients|participants|subjects|volunteers|individuals|people|persons|adults|children|infants"
    r"|neonates|newborns|babies|adolescents|women|men|girls|boys|mothers|parents|females|males|students|nurses"
    r"|physicians"
    r"|residents|respondents|recipients|donors|survivors|smokers|workers|veterans|athletes|cases|pregnancies|couples"
    r"|families|eyes|mice|rats|rabbits|dogs|pigs|animals)"
)
_TYPESET_HYPHEN, _TYPESET_SPACE = re.compile("[\u2010\u2011]"), re.compile(r"[^\S ]")
_OTHER_WORK = re.compile(
    r"(?i)\b(?:(?:is|are|be) (?:\w+ ){0,2}needed|warranted|awaited|future|should"
    r"|(?:previous|recent|earlier|need for) (?:[\w-]+,? ){0,4}(?:stud|trial|report|work|meta)\w*"
    r"|further (?:\w+ ){0,3}(?:stud|trial|research|investigat)\w*|(?:is|are) (?:required|under ?way|planned)"
    r"|(?:no|few|lack of) (?:\w+ ){0,3}(?:stud|trial)\w*|to (?:be )?confirm(?:ed)? (?:these|our|in))\b"
)


@dataclass(frozen=True, slots=True)
class Fact:
    answer: str
    sentence: Span


def plain_sentences(document: Document) -> list[Span]:
    """With the hyphens and spaces that rules are written with, where publishers set their own. Offsets are kept."""
    plain = replace(document, text=_plain(document.text), title=_plain(document.title or ""))
    return [replace(each.span, document=plain) for each in sentences_of([document])]


def _plain(text: str) -> str:
    return _TYPESET_SPACE.sub(" ", _TYPESET_HYPHEN.sub("-", text))


def section_of(sentence: Span) -> str:
    part = sentence.document.part_at(sentence.start)
    return ((part and part.section) or "").lower()


def marked_abstract(sentences: Sequence[Span]) -> list[Span]:
    """A full text's title and abstract, if it says where its abstract is."""
    found = [each for each in sentences if each.field == "title" or section_of(each).startswith("abstract")]
    return found if any(each.field == "text" for each in found) else []


def about_this_study(sentences: Sequence[Span]) -> list[Span]:
    """Without those about earlier work or work still to be done, of which a full text's body has too many to tell."""
    if len(sentences) > LONGEST_ABSTRACT:
        sentences = marked_abstract(sentences) or sentences[:_OPENING_SENTENCES]
    return [each for each in sentences if each.field == "title" or not _OTHER_WORK.search(each.quote)]


def whole(sentence: Span) -> Fact:
    return Fact(sentence.quote[after_label(sentence.quote) :], sentence)
