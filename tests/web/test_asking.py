"""Asking, and reading the answers."""

import csv
import re

from playwright.sync_api import expect

from tests.web.steps import ask, open_question

HOSTILE = "<img src=x onerror=alert(1)>"


def test_each_example_shows_its_kind_of_answer(page):
    page.goto("/")
    expect(page.get_by_text("not medical advice")).to_be_visible()
    examples, answers = (
        page.get_by_role("group", name="Example questions").get_by_role("button"),
        page.locator(".answer"),
    )
    expect(examples).to_have_count(4)

    examples.filter(has_text="cystic fibrosis").click()
    expect(answers.first.locator("h3")).to_contain_text("CFTR")
    expect(answers.first).to_contain_text(re.compile(r"Likely\d+% chance it is right.*Also written as.*Model-written"))
    expect(page.locator("#announcer")).to_contain_text("CFTR")

    examples.filter(has_text="examplumab").click()
    expect(answers).to_contain_text("The sources disagree")
    expect(page.locator(".says-no blockquote")).to_contain_text(["no better than"])
    expect(page.locator(".says-yes .is-retracted")).to_contain_text(["RetractedSample: Invented trial D"])

    examples.filter(has_text="tuberculosis").click()
    expect(answers).to_have_count(4)
    assert set(answers.locator("h3").all_inner_texts()) == {"isoniazid", "rifampicin", "pyrazinamide", "ethambutol"}

    examples.filter(has_text="metformin").click()
    expect(page.get_by_role("heading", name="Summary")).to_be_visible()
    expect(answers).to_contain_text("reduces glucose production in the liver")


def test_no_answer_comes_with_the_nearest_sentences(page):
    open_question(page, "Which enzyme does aspirin inhibit?")
    expect(page.locator(".answer h3")).to_have_text("The text doesn't say")
    expect(page.locator(".answer blockquote").first).to_be_visible()
    page.get_by_role("button", name="Show weak guesses").click()
    expect(page.locator(".confidence").first).to_contain_text("Unlikely")


def test_pasted_text_is_highlighted_after_emoji_and_stays_out_of_the_link(page):
    page.goto("/#ask?collection=demo&from=99999")  # A wrong filter, once hidden, must not stop the question.
    page.locator("#ask select").first.select_option(label="Text that I paste")
    page.get_by_label("Text to read").fill("𝛂 is first. 🧬🧬 TNF-α fell after infliximab.")
    ask(page, "TNF-α fell after which drug?")
    expect(page.locator("#answers mark").first).to_have_text("infliximab")
    page.get_by_role("button", name="Your text").first.click()
    expect(page.locator("#viewer mark")).to_have_text("infliximab")
    assert "TNF" not in page.url


def test_a_click_opens_a_long_document_at_the_quote_and_its_text_stays_text(page, server):
    filler = "Nothing 🧬 of note happened here.\n" * 600
    text = f"{filler}{HOSTILE} Warfarin is reversed by phytomenadione.\n{filler}"
    metadata = {"journal": HOSTILE, "authors": [{"a": 1}, 2], "url": "javascript:alert(1)", "retracted": True}
    parts = [{"start": 0, "page": 1}, {"start": len(filler), "page": 2}]
    document = {"id": "a/../b?c#d", "title": HOSTILE, "text": text, "metadata": metadata, "parts": parts}
    server.add("hostile", document)
    open_question(page, "What reverses warfarin?", "hostile")
    answer = page.locator(".answer").first
    expect(answer).to_contain_text("rests only on retracted work")
    expect(answer.locator(".citation")).to_contain_text(f"{HOSTILE} · page 2")
    answer.locator("blockquote").click()
    expect(page.locator("#viewer mark")).to_have_text("phytomenadione")
    expect(page.locator("#viewer mark")).to_be_in_viewport()
    assert "".join(page.locator(".document-text").all_text_contents()) == text
    assert page.locator("main img, dialog img, #answers a, #viewer a").count() == 0

    page.keyboard.press("Escape")
    server.add("hostile", document | {"text": f"Corrected. {text}"})
    answer.locator("blockquote").click()
    expect(page.locator("#viewer")).to_contain_text("has changed since it was quoted")
    assert page.locator("#viewer mark").count() == 0


def test_a_quote_in_a_title_is_highlighted_after_emoji(page, server):
    server.add("titles", {"id": "10.1/a%2Fb", "title": "🧬𝛂 Warfarin is reversed by phytomenadione.", "text": ""})
    open_question(page, "What reverses warfarin?", "titles")
    expect(page.locator("#answers mark").first).to_have_text("phytomenadione")
    page.locator("#answers blockquote").first.click()
    expect(page.locator("#viewer-title mark")).to_have_text("phytomenadione")


def test_ids_are_split_however_they_are_typed(page):
    old_doi = "10.1002/(SICI)1097-0258(19980430)17:8<857::AID-SIM777>3.0.CO;2-E"
    with page.expect_request("**/answer") as sent:
        open_question(page, "Why?", ids=f"1;2; 3,4 {old_doi};5")
    assert sent.value.post_data_json["filters"]["ids"] == ["1", "2", "3", "4", old_doi, "5"]


def test_years_out_of_order_are_caught_in_the_form_and_a_phone_shows_the_reply(page):
    page.set_viewport_size({"width": 320, "height": 480})
    page.goto("/#ask?collection=demo&from=2024&to=2020")
    ask(page, "How many adults with migraine were enrolled?")
    expect(last_year := page.locator("#ask").get_by_label("To year")).to_be_focused()
    last_year.fill("2024")
    page.keyboard.press("Enter")
    expect(page.locator(".answer h3").first).to_be_in_viewport()


def test_a_link_restores_the_question_and_filters_and_tells_no_server(page, server):
    sent = []
    page.context.on("request", lambda request: sent.append(f"{request.url} {request.headers.get('referer')}"))
    open_question(page, "Which drug reverses dabigatran?")
    expect(page.locator(".answer h3").first).to_have_text("Idarucizumab")
    page.locator("#ask summary").click()
    page.locator("#ask").get_by_label("From year").fill("2022")
    ask(page, "How many adults with migraine were enrolled?")
    expect(page.locator(".answer h3").first).to_contain_text("655")
    page.get_by_role("button", name="Copy link").click()
    expect(page.get_by_role("button", name="Link copied")).to_be_visible()

    link = page.evaluate("navigator.clipboard.readText()")
    colleague = page.context.new_page()
    colleague.goto(link)
    expect(colleague.locator(".answer h3").first).to_contain_text("655")
    expect(colleague.locator("#ask summary")).to_contain_text("1 in use")
    page.go_back()
    expect(page.locator(".answer h3").first).to_have_text("Idarucizumab")
    assert "migraine" not in " ".join(sent) + server.log.read_text()


def test_the_csv_has_the_citation_and_no_formula(page, server, download):
    metadata = {"pmid": "42", "journal": "SEPT2", "authors": ["@SUM(A1)"], "year": 2020}
    server.add("sheet", {"title": '=HYPERLINK("x"), β', "text": "Metformin activates AMPK.", "metadata": metadata})
    open_question(page, "Which enzyme does metformin activate?", "sheet")
    expect(page.get_by_role("link", name="PubMed").first).to_have_attribute(
        "href", "https://pubmed.ncbi.nlm.nih.gov/42/"
    )
    content = download("Download CSV").read_text(encoding="utf-8")
    assert content.startswith("\ufeff")
    row = next(csv.DictReader(content[1:].splitlines()))
    assert (row["answer"], row["start"], row["document_id"], row["year"]) == ("AMPK", "20", "42", "2020")
    assert (row["title"], row["journal"], row["authors"]) == ('\'=HYPERLINK("x"), β', "'SEPT2", "'@SUM(A1)")


def test_a_summary_has_no_score_in_the_csv(page, download):
    open_question(page, "How does metformin lower blood glucose?")
    rows = csv.DictReader(download("Download CSV").read_text(encoding="utf-8-sig").splitlines())
    assert {(row["type"], row["score"]) for row in rows} == {("summary", "")}
