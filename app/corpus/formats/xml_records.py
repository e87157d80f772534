"""Cuts an XML file into records and parses each alone.

So a malformed record costs only itself, memory stays flat, and files joined with `cat` work. The parser never sees a
DOCTYPE, so no entity is ever declared and no external reference followed.
"""

import re
from collections.abc import Iterator
from html.entities import html5

from lxml import etree
from lxml.etree import _Element as Element

from app.corpus.formats.records import NOT_UTF8, Skipped
from app.corpus.formats.source import MAX_RECORD_BYTES, Source, too_large

_CLOSERS = {"!--": "-->", "![CDATA[": "]]>"}
_LONGEST_OPENER = 32


def safe_parser() -> etree.XMLParser:
    return etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True, collect_ids=False)


def xml_records(source: Source, *tags: str, unread: tuple[str, ...] = ()) -> Iterator[tuple[str, Element] | Skipped]:
    """Each element with one of these tags, and its place. Bulky children can be left `unread`."""
    parser = safe_parser()
    closers = {tag: re.compile(rf"</{tag}\s*>") for tag in tags}
    for number, (tag, text) in enumerate(_cut(source, tags), 1):
        place = f"{source.place}, record {number}"
        closer = closers[tag]
        if not (end := closer.search(text)):
            yield Skipped(place, f"it is cut short before </{tag}>; download or export the file again")
            continue
        text, rest = text[: end.end()], text[end.end() :]
        for child in unread:
            if 0 < (first := text.find(f"<{child}>")) < (last := text.rfind(f"</{child}>")):
                text = text[:first] + text[last + len(child) + 3 :]
        try:
            yield place, _parse(text, parser)
        except UnicodeEncodeError:
            yield Skipped(place, NOT_UTF8)
        except etree.XMLSyntaxError as error:
            entity = error.code == etree.ErrorTypes.ERR_UNDECLARED_ENTITY
            problem = "it uses an XML entity, which medspan never resolves" if entity else "its XML is malformed"
            yield Skipped(place, f"{problem} ({error.msg.split(', line')[0].strip()})")
        if closer.search(rest.rpartition("-->")[2]):
            yield Skipped(f"{source.place}, after record {number}", f"a record has lost its opening <{tag}>")


def _cut(source: Source, tags: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    """The text from each record's start tag to the next one's, passing over those in comments and CDATA."""
    opener = re.compile(rf"<(!--|!\[CDATA\[|(?:{'|'.join(tags)})(?=[\s>]))")
    buffer, tag, start, position = "", None, 0, 0
    for chunk in source.chunks():
        buffer, position, start = buffer[start:] + chunk, position - start, 0
        while found := opener.search(buffer, position):
            if closer := _CLOSERS.get(found[1]):
                position = buffer.find(closer, found.end())
                if position < 0:
                    position = found.start()
                    break
                continue
            if tag:
                yield tag, buffer[start : found.start()]
            tag, start, position = found[1], found.start(), found.end()
        else:
            position = max(position, len(buffer) - _LONGEST_OPENER)
        if len(buffer) - start > MAX_RECORD_BYTES:
            raise too_large("a record", MAX_RECORD_BYTES)
    if tag:
        yield tag, buffer[start:]


def _parse(text: str, parser: etree.XMLParser) -> Element:
    try:
        return etree.fromstring(text.encode(), parser)
    except etree.XMLSyntaxError:
        # What the record may rely on its file or DTD for: namespace prefixes, and the standard names of characters.
        prefixes = set(re.findall(r"[<\s]([A-Za-z]{1,20}):[A-Za-z]", text)) - {"xml", "xmlns"}
        declarations = "".join(f' xmlns:{prefix}="urn:{prefix}"' for prefix in prefixes)
        text = re.sub(r"&(\w+;)", _numbered, text)
        return etree.fromstring(f"<file{declarations}>{text}</file>".encode(), parser)[0]


def _numbered(name: re.Match[str]) -> str:
    return "".join(f"&#{ord(character)};" for character in html5.get(name[1], "")) or name[0]
