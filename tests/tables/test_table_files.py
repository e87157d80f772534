"""Whatever a paper holds, its cells stay text and the file opens."""

import csv
import io
import json

from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import load_workbook

from app.tables.files import FORMATS
from app.tables.plan import TablePlan

PLAN = TablePlan(questions=["=Which?"])


def written(name, *answers):
    citation = dict.fromkeys(["title", "year", "journal", "doi", "url"]) | {"document_id": "007", "pmid": "31234567"}
    cells = [{"answer": each, "score": 0.5, "quote": "One.", "more_quotes": [{"quote": "Two."}]} for each in answers]
    rows = [citation | {"authors": ["Ng A", "Li B"], "retracted": True, "cells": [cell]} for cell in [*cells, None]]
    return b"".join(FORMATS[name].pieces(PLAN, rows))


def sheet(*answers):
    return list(load_workbook(io.BytesIO(written("xlsx", *answers))).active.iter_rows())


def test_a_csv_guards_what_a_spreadsheet_would_run_or_change():
    header, *rows = csv.reader(io.StringIO(written("csv", "=1+1", "SEPT2", "70").decode("utf-8-sig")))
    assert header[-4:] == ["retracted", "'=Which?", "'=Which? (score)", "'=Which? (quote)"]
    assert rows[0] == ["'007", "", "Ng A; Li B", "", "", "", "31234567", "", "yes", "'=1+1", "0.5", "One. … Two."]
    assert [row[-3] for row in rows[1:]] == ["'SEPT2", "70", ""]


def test_a_workbook_holds_no_formula_and_no_cell_that_excel_refuses():
    rows = sheet("=1+1", "#N/A", "a\x00b\ufffe\ud800", "🧬" * 40_000)
    answers = [row[-3] for row in rows[:-1]]
    assert [cell.value for cell in answers[:4]] == ["=Which?", "=1+1", "#N/A", "a b  "]
    assert {cell.data_type for cell in answers} == {"s"}
    assert len(answers[4].value.encode("utf-16-le")) <= 2 * 32_767 and answers[4].value.endswith("🧬…")
    assert (rows[1][-2].value, rows[-1][-2].value) == (0.5, None)


@settings(max_examples=15)
@given(st.lists(st.text(st.characters(codec=None)), max_size=5))
def test_any_text_gives_a_row_in_every_format(answers):
    assert len(sheet(*answers)) == len(answers) + 2
    assert (
        len(list(csv.reader(io.StringIO(written("csv", *answers).decode("utf-8-sig"), newline="")))) == len(answers) + 2
    )
    assert len(json.loads(written("json", *answers))["rows"]) == len(answers) + 1
