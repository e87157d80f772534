"""Users' vocabularies: UMLS, MeSH XML, OBO and two-column tables, plain or gzipped."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from app.errors import InvalidInput
from app.text.spelling import spelling_key
from training.files import open_bytes, read_lines
from training.terminology.compiler import Entry
from training.terminology.semantic_types import types_of_tree_numbers

_OBO_SYNONYM = re.compile(r'"((?:[^"\\]|\\.)*)"\s+EXACT\b')
_HEADINGS = re.compile(
    r"(?:concept|id|identifier|code|cui|name|term|synonym|alias|preferred|label|[\s_-])+(?:e?s)?", re.I
)


def read_vocabularies(paths: list[Path]) -> Iterator[Entry]:
    """Each file's format is told by its name."""
    formats = {path: Path(path.name.lower().removesuffix(".gz")) for path in paths}
    yield from _read_mesh_xml([path for path, name in formats.items() if name.suffix == ".xml"])
    for path, name in formats.items():
        if name.name == "mrconso.rrf":
            yield from _read_umls_names(path)
        elif name.name == "mrsty.rrf":
            yield from (Entry(f"UMLS:{row[0]}", [], frozenset({row[1]})) for row in _rrf_rows(path, 4))
        elif name.suffix == ".obo":
            yield from _read_obo(path)
        elif name.suffix in (".csv", ".tsv", ".txt"):
            yield from _read_table(path, name.stem)
        elif name.suffix != ".xml":
            raise InvalidInput(
                "unknown_terminology_format",
                f"{path} is not MRCONSO.RRF, MRSTY.RRF, MeSH .xml, .obo or a .csv, .tsv or .txt table.",
            )


def _rrf_rows(path: Path, columns: int) -> Iterator[list[str]]:
    for number, line in enumerate(read_lines(path), 1):
        row = line.split("|")
        if len(row) >= columns:
            yield row
        elif line.strip():
            raise InvalidInput("bad_terminology", f"{path}, line {number}: expected {columns} fields between bars.")


def _read_umls_names(path: Path) -> Iterator[Entry]:
    names: dict[str, list[str]] = {}
    for row in _rrf_rows(path, 17):
        cui, language, suppressed, name = row[0], row[1], row[16], row[14]
        if language == "ENG" and suppressed == "N":
            known = names.setdefault(cui, [])
            known.insert(0 if (row[2], row[4], row[6]) == ("P", "PF", "Y") else len(known), name)
    return (Entry(f"UMLS:{cui}", known) for cui, known in names.items())


def _read_mesh_xml(paths: list[Path]) -> Iterator[Entry]:
    """A record's other concepts are narrower, broader or related things, so each gets an entry of its own."""
    types: dict[str, frozenset[str]] = {}
    concepts = []
    for record in (record for path in paths for record in _mesh_records(path)):
        id_ = record.findtext("DescriptorUI") or record.findtext("SupplementalRecordUI") or ""
        types[id_] = types_of_tree_numbers(tree.text or "" for tree in record.iterfind("TreeNumberList/TreeNumber"))
        mapped = record.iterfind("HeadingMappedToList/HeadingMappedTo/DescriptorReferredTo/DescriptorUI")
        headings = [id_, *((heading.text or "").lstrip("*") for heading in mapped)]
        for concept in record.iterfind("ConceptList/Concept"):
            concept_id = id_ if concept.get("PreferredConceptYN") == "Y" else concept.findtext("ConceptUI")
            terms = [*concept.iterfind("ConceptName/String"), *concept.iterfind("TermList/Term/String")]
            concepts.append((concept_id, [term.text or "" for term in terms], headings))
    for concept_id, names, headings in concepts:
        inherited = frozenset[str]().union(*(types.get(heading, ()) for heading in headings))
        yield Entry(f"MESH:{concept_id}", names, inherited)


def _mesh_records(path: Path) -> Iterator[ElementTree.Element]:
    try:
        with open_bytes(path) as file:
            for _, element in ElementTree.iterparse(file):
                if element.tag in ("DescriptorRecord", "SupplementalRecord"):
                    yield element
                    element.clear()
    except (ElementTree.ParseError, EOFError) as error:
        raise InvalidInput("bad_terminology", f"{path} is not well-formed XML: {error}.") from error


def _read_obo(path: Path) -> Iterator[Entry]:
    """Only EXACT synonyms: the other scopes name different things."""
    for stanza in re.split(r"^(?=\[)", "\n".join(read_lines(path)), flags=re.MULTILINE):
        tags = re.findall(r"^(\w+):\s*(.*?)\s*$", stanza, re.MULTILINE)
        single = {tag: re.sub(r"\s+(?:!.*|\{.*\})$", "", value) for tag, value in tags}
        if stanza.startswith("[Term]") and {"id", "name"} <= single.keys() and single.get("is_obsolete") != "true":
            exact = [match[1] for tag, value in tags if tag == "synonym" and (match := _OBO_SYNONYM.match(value))]
            yield Entry(single["id"], [re.sub(r"\\(.)", r"\1", name) for name in [single["name"], *exact]])


def _read_table(path: Path, source: str) -> Iterator[Entry]:
    """Rows of a concept (its id or its name) and one of its names."""
    for concept, name in _table_rows(path):
        is_id = re.fullmatch(r"\w+:\S+|\D{0,3}\d{4,}|\d+", concept)
        yield Entry(f"{source}:{concept if is_id else spelling_key(concept)}", [name] if is_id else [concept, name])


def _table_rows(path: Path) -> Iterator[list[str]]:
    """A header, if there is one, says which two columns are meant."""
    lines = [line + "\n" for line in read_lines(path)]
    try:
        tables = [[[cell.strip() for cell in row] for row in csv.reader(lines, delimiter=mark)] for mark in "\t;,|"]
    except csv.Error as error:
        raise InvalidInput("bad_terminology", f"{path} is not a table: {error}.") from error
    rows = [row for row in max(tables, key=lambda table: sum(len(row) > 1 for row in table)) if any(row)]
    columns = None
    for number, row in enumerate(rows[:5]):
        headed = [column for column, cell in enumerate(row) if _HEADINGS.fullmatch(cell)]
        if len(headed) == 2:
            rows, columns = rows[number + 1 :], sorted(headed, key=lambda column: _heading_rank(row[column]))
            break
    for row in rows:
        cells = [cell for column in columns or range(len(row)) for cell in row[column : column + 1] if cell]
        if len(cells) != 2:
            raise InvalidInput("bad_terminology", f"{path}: expected a concept and one name in the row {row}.")
        yield cells


def _heading_rank(heading: str) -> int:
    if re.search("synonym|alias", heading, re.IGNORECASE):
        return 2
    return 1 if re.search("name|term|label", heading, re.IGNORECASE) else 0
