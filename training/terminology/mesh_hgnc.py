"""The shipped lexicon: MeSH descriptors, the supplementary records that people write by name, and HGNC genes."""

import re
from collections.abc import Iterator
from pathlib import Path

from app.errors import InvalidInput
from training.files import read_lines
from training.terminology.compiler import Entry
from training.terminology.semantic_types import GENE, PROTEIN, groups_of, types_of_tree_numbers

DESCRIPTORS, SUPPLEMENTARY, HGNC = "mesh-descriptors.tsv.gz", "mesh-supplementary.tsv.gz", "hgnc.tsv.gz"

_HUMAN_PROTEIN = re.compile(r"(\S+) protein, human")
# "Protein" goes only after a symbol: without it, "giant axonal neuropathy protein" would be the disease.
_SPECIES_SUFFIX = re.compile(r"^(\S{3,}) protein, human$|, human$", re.IGNORECASE)
_SYSTEMATIC = re.compile(r"[(),:]|^\d.*-.*-|\b(?:cpd|compound)$|.{46}")
_BARE_INITIALS = re.compile(r"[A-Z]{2,4}")  # as likely the gene's disease: RTT for MECP2
_UNINFORMATIVE_ALIAS = re.compile(r"(?:FLJ|MGC|DKFZ[pP]|LOC|[bd][AJ])\d{3}")
_SALT = re.compile(
    r"(\w{7,}) (?:(?:Dih|H)ydrochloride|(?:Di)?[Mm]esylate|Sodium|Calcium|Potassium|Maleate|Fumarate|Citrate|Tartrate"
    r"|Succinate|Besylate|Tosylate|Bromide|Hydrobromide|Acetate|Sulfate|Phosphate)"
)
_KINDS_LEFT_OUT = frozenset({"T002", "T004", "T007", "T008", "T194", "T204"})


def read_mesh_hgnc(folder: Path) -> Iterator[Entry]:
    descriptors = {
        id_: Entry(f"MESH:{id_}", _in_reading_order([name, *terms.split("|")]), types_of_tree_numbers(trees.split("|")))
        for id_, name, terms, trees in _mesh_rows(folder / DESCRIPTORS)
    }
    genes = {gene.names[0]: gene for gene in _genes(folder / HGNC)}
    yield from descriptors.values()
    yield from _everyday_names(list(descriptors.values()))
    for id_, name, terms, headings in _mesh_rows(folder / SUPPLEMENTARY):
        inherited = [descriptors[heading].types for heading in headings.split(",") if heading in descriptors]
        types = frozenset[str]().union(*inherited)
        names = [name, *terms.split("|")]
        protein = _HUMAN_PROTEIN.fullmatch(name)
        if protein and (gene := genes.get(protein[1].upper())):
            # One concept for a gene and its protein, as answers use the two names alike.
            for term in _plain_names([_SPECIES_SUFFIX.sub(r"\1", term) for term in names]):
                (gene.loose_names if _BARE_INITIALS.fullmatch(term) else gene.names).append(term)
            gene.types |= {type_id for type_id in types if groups_of([type_id]) == ["CHEM"]}
        elif "DISO" in groups_of(types):
            disorder_types = frozenset(type_id for type_id in types if groups_of([type_id]) == ["DISO"])
            yield Entry(f"MESH:{id_}", _in_reading_order(names), disorder_types)
        elif _plain_names([name]) and types.isdisjoint(_KINDS_LEFT_OUT):
            yield Entry(f"MESH:{id_}", _plain_names(names), types)
    yield from genes.values()


def _everyday_names(descriptors: list[Entry]) -> Iterator[Entry]:
    """The tables hold only each heading's preferred concept: Imatinib Mesylate and Breast Neoplasms, but not imatinib
    or breast cancer. Those are not quite the same things, so they become concepts of their own with the same types."""
    taken = {name.lower() for entry in descriptors for name in entry.names}
    for entry in descriptors:
        name = entry.names[0]
        salt = _SALT.fullmatch(name) if "T109" in entry.types else None
        everyday = salt[1] if salt else re.sub(r"Neoplasms$", "Cancer", name)
        if everyday.lower() not in taken:
            taken.add(everyday.lower())
            yield Entry(f"{entry.id}.1", [everyday], entry.types)


def _mesh_rows(path: Path) -> Iterator[list[str]]:
    for number, line in enumerate(read_lines(path), 1):
        cells = line.split("\t")
        if len(cells) < 4:
            raise InvalidInput("bad_terminology", f"{path}, line {number}: expected four tab-separated columns.")
        yield cells[:4]


def _genes(path: Path) -> Iterator[Entry]:
    lines = read_lines(path)
    header = next(lines, "").split("\t")
    columns = [
        "HGNC ID",
        "Approved symbol",
        "Approved name",
        "Status",
        "Alias symbols",
        "Previous symbols",
        "Locus type",
    ]
    if missing := [column for column in columns if column not in header]:
        raise InvalidInput("bad_terminology", f"{path} lacks the columns {', '.join(missing)}.")
    for line in lines:
        row = dict(zip(header, line.split("\t"), strict=False))
        id_, symbol, name, status, aliases, previous, locus = (row.get(column, "") for column in columns)
        if status != "Approved" or "pseudogene" in locus:
            continue
        others = [alias for alias in f"{aliases}, {previous}".split(", ") if not _UNINFORMATIVE_ALIAS.match(alias)]
        types = {GENE, PROTEIN} if locus == "gene with protein product" else {GENE}
        # Many aliases name a disease or a locus, so one is loose until MeSH has it for the protein.
        yield Entry(id_, [symbol, name], frozenset(types), loose_names=others)


def _plain_names(names: list[str]) -> list[str]:
    """Without systematic chemical names and other species' proteins, which are most of the records' bulk."""
    return [name for name in names if not _SYSTEMATIC.search(name)]


def _in_reading_order(names: list[str]) -> list[str]:
    """MeSH files "Pain, Head" beside "Head Pain". Text uses the second, so the first is dropped or turned round."""
    natural = {_word_set(name): name for name in reversed(names) if ", " not in name}
    turned = (
        natural.get(_word_set(name), " ".join(reversed(name.split(", ")))) if ", " in name else name for name in names
    )
    return [*turned, names[0]]


def _word_set(name: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", name.lower()))
