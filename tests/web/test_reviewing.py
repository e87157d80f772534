"""Evidence tables, and the review of generated pairs."""

import json

import openpyxl
from playwright.sync_api import expect

from app.evaluation.scoring import read_question_set
from training.answer_places import answer_places


def test_a_table_is_made_shown_and_downloaded(page, download):
    page.goto("/#tables")
    form = page.locator("#table-form")
    form.get_by_label("Questions").fill("\nDid examplumab reduce migraine attacks?\n")
    form.get_by_role("button", name="Sample size").click()
    form.get_by_label("Collection").select_option("demo")
    form.get_by_label("Only papers about").fill("examplumab")
    form.get_by_text("Filters", exact=True).click()
    form.get_by_label("To year").fill("2023")
    form.get_by_role("button", name="Make the table").click()

    rows = page.locator("tbody tr")
    expect(rows).to_have_count(3)
    expect(rows.filter(has_text="trial B").locator("td strong").first).to_have_text("no")
    expect(rows.filter(has_text="trial D")).to_contain_text("Retracted")
    rows.filter(has_text="trial A").get_by_role("button", name="412").click()
    expect(page.locator("#viewer mark")).to_contain_text("412")
    page.keyboard.press("Escape")
    assert "412" in download("Download CSV").read_text(encoding="utf-8")
    assert openpyxl.load_workbook(download("Download Excel")).active.max_row == 4


def test_a_review_survives_a_reload_and_downloads_as_training_data(page, server, download):
    texts = [
        "🧬 Wilson disease is caused by mutations in the ATP7B gene.",
        "Naloxone is the antidote for opioid overdose.",
        "Dabigatran is an oral inhibitor of thrombin.",
        "Lyme disease is transmitted by Ixodes ticks.",
    ]
    server.add("quiz", *({"id": f"d{number}", "text": text} for number, text in enumerate(texts)))
    page.goto("/#pairs")
    form = page.locator("#pairs-form")
    form.get_by_label("Collection").select_option("quiz")
    form.get_by_label("Written by").select_option("rules")
    form.get_by_role("button", name="Generate pairs").click()

    edited, kept, rejected = (page.locator(".pair", has_text=name).first for name in ("d0", "d1", "d2"))
    kept.get_by_role("button", name="Accept").click()
    rejected.get_by_role("button", name="Reject").click()
    edited.get_by_role("button", name="Accept").click()
    edited.get_by_label("Question").fill("=Which gene causes Wilson disease?")
    edited.get_by_label("Answer").fill("ATP7")
    expect(edited).to_contain_text("must be whole words")
    expect(page.locator(".review-bar")).to_contain_text("1 to mend")
    edited.get_by_label("Answer").fill("atp7b  gene")
    expect(edited.locator("mark")).to_have_text("ATP7B gene")

    page.get_by_role("link", name="Library").click()
    page.go_back()
    page.reload()
    expect(page.locator(".review-bar")).to_contain_text("2 accepted, 1 rejected")
    expect(kept.get_by_role("button", name="Accept")).to_have_attribute("aria-pressed", "true")

    file = download("Download accepted")
    first, second = read_question_set(file, needs_passages=True).questions
    assert (first.text, first.synonyms) == ("=Which gene causes Wilson disease?", ("ATP7B gene",))
    assert second.text == kept.get_by_label("Question").input_value()
    assert answer_places(first) and answer_places(second)
    assert json.loads(file.read_bytes().splitlines()[0])["answer_start"] == texts[0].index("ATP7B")
