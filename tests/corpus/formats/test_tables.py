import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.corpus.documents import Document, Part
from app.corpus.formats import read_sources
from app.errors import InvalidInput
from tests.corpus.formats.samples import TABLE, unzipped, workbook, zipped

OBJECTS = [dict(zip(TABLE[0], row, strict=True)) for row in TABLE[1:]]
LINES = "".join(json.dumps(record) + "\n" for record in OBJECTS)
EXPECTED = [
    Document(
        "11",
        'It delayed "deep" sleep; much.',
        "Café, sleep",
        {"pmid": "11", "authors": ["Müller AB", "Li B"], "year": 2020, "Arm": "A"},
    ),
    Document("12", "Two\nlines.", "Second", {"pmid": "12", "authors": ["Li, Bo"], "year": 2021}),
]


def delimited(rows, separator=","):
    csv.writer(file := io.StringIO(), delimiter=separator).writerows(rows)
    return file.getvalue()


FORMS = {
    "plain.csv": delimited(TABLE),
    "excel.csv": ("sep=;\n" + delimited(TABLE, ";")).encode("utf-8-sig"),
    "titled.csv": delimited([["Title"], ["My search, 2024"], [], TABLE[0], ["", ""], *TABLE[1:], TABLE[0]]),
    "plain.tsv": delimited(TABLE, "\t"),
    "unicode.txt": delimited(TABLE, "\t").encode("utf-16"),
    "book.xlsx": workbook(Papers=[["My search"], TABLE[0], [11.0, *TABLE[1][1:4], 2020, "A"], [], TABLE[2]]),
    "array.json": json.dumps(OBJECTS, indent=1),
    "wrapped.json": json.dumps({"title": "My search", "results": OBJECTS}),
    "lines.jsonl": LINES + "\n",
    "lines.json": LINES,
    "array.jsonl": json.dumps(OBJECTS, indent=1),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_of_a_table_gives_the_same_documents(read, name):
    assert read(name, FORMS[name]) == EXPECTED


@pytest.mark.parametrize("bad", ['2,"Unclosed', "2,Stray, comma", "2,"])
def test_a_bad_row_costs_only_itself(read, bad):
    first, skipped, *rest = read("a.csv", f'pmid,text\n1,One\n{bad}\n3,Three\n4,"Four"\n')
    assert [document.text for document in (first, *rest)] == ["One", "Three", "Four"]
    assert skipped.place == "a.csv, row 3"


def test_quotes_in_an_unquoted_tsv_are_text(read):
    documents = read("a.tsv", 'title\ttext\n"Smart" drugs\tOne\n"Open\tTwo\n')
    assert [document.title for document in documents] == ['"Smart" drugs', '"Open']


def test_columns_can_be_named(read):
    table = "Heading,Summary\nSleep,It helps.\n"
    assert "'Heading', 'Summary'" in read("a.csv", table)[0].cause
    [document] = read("a.csv", table, title="heading", text="Summary")
    assert (document.title, document.text) == ("Sleep", "It helps.")
    assert "no column 'Sumary'" in read("a.csv", table, title="Heading", text="Sumary")[0].cause
    with pytest.raises(InvalidInput, match="body"):
        read("a.csv", table, body="Summary")


def test_zotero_csv_and_csl_json(read):
    [row] = read("a.csv", 'Key,Author,Title,Abstract Note,Extra\nK,"Li, Bo; Ng, A",T,Text.,"PMID: 5\nPMCID: PMC6"\n')
    assert (row.id, row.text, row.metadata["authors"]) == ("5", "Text.", ["Li, Bo", "Ng, A"])
    item = {"id": "li20", "DOI": "10.1000/X", "title": "T", "container-title": "J", "issued": {"date-parts": [[2020]]}}
    [entry] = read("a.json", json.dumps([item | {"author": [{"family": "Li", "given": "Bo"}]}]))
    assert entry.id == "10.1000/x"
    assert [entry.metadata[key] for key in ("authors", "year", "journal")] == [["Li Bo"], 2020, "J"]


def test_unrelated_files_never_share_an_id_through_placeholders(read):
    documents = [read("a.csv", f"pmid,doi,text\n0,none given,{text}\n")[0] for text in ("One", "Two", "One")]
    assert documents[0].id == documents[2].id != documents[1].id
    assert documents[0].metadata == {"pmid_as_written": "0", "doi_as_written": "none given"}


@pytest.mark.parametrize(
    ("column", "cell"),
    [("Extra", "Publisher: Elsevier PMID: 11 PMCID: PMC7"), ("Url", "https://pubmed.ncbi.nlm.nih.gov/11/")],
)
def test_zoteros_csv_gives_its_pmid(read, column, cell):
    assert read("a.csv", f"Key,Title,{column}\nAB12,Nutlin,{cell}\n")[0].id == "11"


def test_web_of_sciences_keywords_are_not_ids(read):
    rows = ["PT|TI|SO|DT|ID|PM|UT", "J|A|CELL|Article; Retracted Publication|MICE|11|WOS:1", "J|B|CELL||MICE||WOS:2"]
    first, second = read("savedrecs.txt", "\n".join(rows).replace("|", "\t"))
    assert (first.id, first.metadata["retracted"], second.id) == ("11", True, "WOS:2")


def test_scopus_gives_its_authors_and_retractions(read):
    (paper,) = read("a.csv", 'Authors,Title,Document Type\n"Smith J.A., Lee B.",Nutlin,Retracted\n')
    assert (len(paper.metadata["authors"]), paper.metadata["retracted"]) == (2, True)


@pytest.mark.parametrize("start", ["FN Clarivate\nVR 1.0\nPT J", "%0 Book\n%T One", "@article{li,\n title={One}}"])
def test_a_library_in_another_format_does_not_become_one_text(read, start):
    assert "as RIS" in read("library.txt", start)[0].cause


def test_a_name_given_as_id_is_kept(read):
    lines = '{"id": "note-1", "text": "A"}\n{"_id": "4983", "text": "B", "metadata": {}}\n'
    assert [document.id for document in read("a.jsonl", lines)] == ["note-1", "4983"]


@pytest.mark.parametrize("bad", ['{"text": "cut', "7", '{"x": 1}', '{"text": "\\ud800"}', "[" * 100_000])
def test_a_bad_json_line_costs_only_itself(read, bad):
    first, skipped, last = read("a.jsonl", f'{{"text": "A", "doi": NaN}}\n{bad}\n{{"text": "B"}}\n')
    assert (first.text, first.metadata, skipped.place, last.text) == ("A", {}, "a.jsonl, line 2", "B")


@given(st.text(min_size=1), st.text(), st.none() | st.text(), st.dictionaries(st.text(), st.integers() | st.text()))
def test_an_export_imports_back_as_it_was(tmp_path_factory, id, text, title, metadata):
    line = {"id": id, "title": title, "text": text, "metadata": metadata, "parts": [{"start": 0, "page": 2}]}
    path = tmp_path_factory.getbasetemp() / "export.jsonl"
    path.write_text(json.dumps(line, ensure_ascii=False) + "\n", encoding="utf-8")
    assert list(read_sources([path])) == [Document(id, text, title, metadata, (Part(0, 2),))]


def test_bioasq_snippets_are_gathered_by_article(read):
    def snippet(text, offset, section="abstract"):
        link = "http://www.ncbi.nlm.nih.gov/pubmed/5"
        return {"text": text, "document": link, "offsetInBeginSection": offset, "beginSection": section}

    first = [snippet("It is safe.", 40), snippet("A title.", 0, "title")]
    second = [snippet("Naloxone reverses overdose.", 0), snippet("reverses overdose", 9), snippet("It is safe.", 40)]
    [document] = read("a.json", json.dumps({"questions": [{"snippets": first}, {"snippets": second}]}))
    text = "Naloxone reverses overdose.\n\nIt is safe."
    assert document == Document("5", text, "A title.", {"pmid": "5", "excerpts": True})


def test_squad_paragraphs_keep_their_offsets(read):
    data = [{"title": "Vitamin_D", "paragraphs": [{"context": " One. "}, {"qas": []}]}]
    document, skipped = read("a.json", json.dumps({"data": data}))
    assert (document.title, document.text) == ("Vitamin D", " One. ")
    assert skipped.place == "a.json, article 1, paragraph 2"


def test_every_sheet_is_read_or_reported(read):
    notes, *documents = read("a.xlsx", workbook(Notes=[["Searched in May"]], Empty=[], Papers=TABLE))
    assert notes.place == "a.xlsx, sheet Notes" and documents == EXPECTED


def test_a_workbook_never_resolves_entities(read):
    parts = unzipped(workbook(Papers=[["text"], ["WORD"]]))
    [name] = [name for name, content in parts.items() if b"WORD" in content]
    parts[name] = b'<!DOCTYPE x [<!ENTITY e "SECRET">]>' + parts[name].replace(b"WORD", b"&e;")
    [skipped] = read("a.xlsx", zipped(parts))
    assert "entit" in skipped.cause.lower()
