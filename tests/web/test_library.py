"""Importing, browsing and deleting."""

import json
import threading

from playwright.sync_api import expect

DROP = """([name, text]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], name));
  document.getElementById("drop-zone").dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


def open_library(page, collection):
    page.goto("/#library")
    page.get_by_label("Add to the collection").fill(collection)


def test_files_are_dropped_or_chosen_and_the_report_names_each_skip(page, tmp_path):
    open_library(page, "files")
    page.evaluate(DROP, ["a.jsonl", '{"id": "a", "text": "Insulin lowers glucose."}\n{broken\n'])
    job = page.get_by_role("group", name="Files into files").first
    expect(job).to_contain_text("2 records: 1 added, 1 skipped.")
    expect(job.get_by_role("listitem")).to_contain_text("a.jsonl, line 2: it is not valid JSON")
    expect(page.locator("#documents")).to_contain_text("Insulin lowers glucose.")

    (table := tmp_path / "t.csv").write_text("Title,Findings\nStatins,They lower LDL.\n")
    page.get_by_text("Name a table's columns").click()
    page.get_by_label("Text column").fill("Findings")
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Choose files").click()
    chooser.value.set_files(table)
    expect(page.locator("#documents")).to_contain_text("They lower LDL.")
    page.get_by_role("link", name="Ask files a question").first.click()
    expect(page.locator("#ask select").first).to_have_value("files")


def test_a_pubmed_import_is_followed_across_a_reload_then_browsed(page, download, ncbi, monkeypatch):
    reloaded, efetch = threading.Event(), ncbi.efetch
    monkeypatch.setattr(ncbi, "efetch", lambda form: reloaded.wait(100) and efetch(form))
    open_library(page, "pubmed")
    page.get_by_label("PubMed query").fill("insulin")
    page.keyboard.press("Enter")
    job = page.get_by_role("group", name="PubMed into pubmed")
    expect(job.get_by_role("progressbar")).to_be_visible()
    page.reload()
    expect(job.get_by_role("progressbar")).to_be_visible()
    reloaded.set()
    expect(job).to_contain_text("12 records: 12 added.")
    page.locator("#browse-form select").select_option("pubmed")
    page.get_by_role("button", name="Next").click()
    expect(page.locator("#documents")).to_contain_text("11–12 of 12")
    assert len([json.loads(line) for line in download("Export").read_bytes().splitlines()]) == 12


def test_deleting_asks_first(page, server):
    server.add("doomed", *({"id": name, "text": f"About {word}."} for name, word in [("..", "dots"), ("x/1", "zinc")]))
    server.api.post("/collections/doomed/imports", files={"file": ("empty.txt", "")})
    page.goto("/#library")
    expect(job := page.locator('.job[data-collection="doomed"]')).to_be_visible()
    page.locator("#browse-form select").select_option("doomed")
    dialog = page.get_by_role("dialog")

    def size():
        return server.api.get("/collections/doomed").json().get("documents")

    # A browser would resolve this id to the collection's own address.
    page.get_by_role("button", name="Delete ..").click()
    dialog.get_by_role("button", name="Delete").click()
    expect(page.get_by_role("alert")).to_contain_text("only dots")

    page.get_by_role("searchbox").fill("zinc")
    page.keyboard.press("Enter")
    expect(page.locator("#documents li")).to_have_count(1)
    page.get_by_role("button", name="Delete x/1").click()
    expect(dialog.get_by_role("button", name="Keep it")).to_be_focused()
    page.keyboard.press("Enter")
    assert size() == 2
    page.get_by_role("button", name="Delete x/1").click()
    dialog.get_by_role("button", name="Delete").click()
    expect(page.get_by_text("Nothing matches")).to_be_visible()
    assert size() == 1

    page.get_by_role("searchbox").fill("")
    page.get_by_role("button", name="Delete collection").click()
    expect(dialog).to_contain_text("1 document")
    dialog.get_by_role("button", name="Delete").click()
    expect(page.locator("#browse-form select")).not_to_contain_text("doomed")
    assert size() is None
    expect(job).to_have_count(0)
