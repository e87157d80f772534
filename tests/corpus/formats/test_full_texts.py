import pytest

from app.corpus.formats.reflow import reflow
from tests.corpus.formats.samples import DOCX_BODY, HTML, MARKDOWN, SCANNED_PAGE, docx, pdf


def part(document, word):
    return document.part_at(document.text.index(word))


def test_a_pdf_gives_pages_and_prose(read):
    first = [
        "Mice were given a daily dose of pembro-",
        "lizumab, and their serum levels of IL-",
        "6 fell by the second treat-",
    ]
    [document] = read("paper.pdf", pdf(first, [], ["ment with 10^{6} CFU in 106 mice, at 10^{-3} M."], title="A trial"))
    assert document.title == "A trial"
    assert document.text == (
        "Mice were given a daily dose of pembrolizumab, and their serum levels of IL-6 fell by the second "
        "treatment with 10^6 CFU in 106 mice, at 10^-3 M."
    )
    assert (part(document, "IL-6").page, part(document, "CFU").page) == (1, 3)


@pytest.mark.parametrize(
    ("first", "second", "mended"),
    [
        ("inflam-", "matory", "inflammatory"),
        ("in-", "dependent", "independent"),
        ("low-", "er", "lower"),
        ("high-", "-risk", "high-risk"),
        ("beta-a-", "drenergic", "beta-adrenergic"),
        ("More-", "over, more is over", "Moreover, more is over"),
        ("anti-in-", "flammatory", "anti-inflammatory"),
        ("soft\xad", "ware", "software"),
        ("COVID-", "19", "COVID-19"),
        ("TNF-", "α", "TNF-α"),
        ("anti-", "TNF", "anti-TNF"),
        ("T-", "cell", "T-cell"),
        ("5-", "year", "5-year"),
        ("dose-", "dependent", "dose-dependent"),
        ("pre-", "and post", "pre- and post"),
        ("beta-", "blocker, a beta-blocker", "beta-blocker, a beta-blocker"),
        ("non-", "smoker, a nonsmoker", "nonsmoker, a nonsmoker"),
    ],
)
def test_line_end_hyphens_are_mended_and_real_ones_kept(first, second, mended):
    assert reflow([[f"It is {first}", f"{second} here."]]).text == f"It is {mended} here."


def test_running_heads_and_page_numbers_do_not_cut_sentences():
    words = ["one", "two", "three", "four"]
    pages = [
        ["J Ex 2020", f"dose {word} was", f"{7 * n} mg and", f"then {word}", f"{n + 10}"]
        for n, word in enumerate(words)
    ]
    text = reflow(pages).text
    assert "then one dose two was 7 mg" in text and text.count("J Ex") == 1 and "13" not in text


def test_a_raised_reference_number_does_not_join_the_number_before_it(read):
    assert read("a.pdf", pdf(["IL-6^{12} rose by 15^{3} in 2020."]))[0].text == "IL-6^12 rose by 15^3 in 2020."


def test_scans_are_reported(read):
    assert "no text" in read("scan.pdf", pdf(SCANNED_PAGE))[0].cause
    document, skipped = read("mixed.pdf", pdf(["Cover sheet."], SCANNED_PAGE, SCANNED_PAGE))
    assert (document.title, skipped.place) == ("mixed", "mixed.pdf, pages 2, 3")


@pytest.mark.parametrize(
    ("lines", "doi"),
    [
        (["A trial", "https://doi.org/10.1000/Own1"], "10.1000/own1"),
        (["J Ex 2020;1:5. DOI: 10.1000/own1", "A trial"], "10.1000/own1"),
        (["My notes", "Li showed this (doi:10.1000/other1) in mice."], None),
        (["A letter", "References", "doi:10.1000/other1"], None),
        (["doi:10.1000/a1", "doi:10.1000/b2"], None),
        (["Supplementary Appendix", "doi:10.1000/main1"], None),
        (["Correction: A trial", "The original article is at", "https://doi.org/10.1000/main1"], None),
        (["Retraction Note to: J Ex (2019) 1:12 https://doi.org/10.1000/main1"], None),
        (["Journal club", "1. Li B. A trial. J Ex. 2019;1:12. doi:10.1000/other1"], None),
        (["doi:10.1371/journal.", "pone.1"], None),
        (["doi:10.1016/j.cell.2020.", "01.005"], None),
    ],
)
def test_a_pdf_takes_only_a_doi_that_is_plainly_its_own(read, lines, doi):
    assert read("a.pdf", pdf(lines))[0].metadata.get("doi") == doi


def test_docx(read):
    [document] = read("a.docx", docx(DOCX_BODY))
    assert document.title == "Protocol"
    assert document.text == "Protocol\n\nMethods\n\nWe gave 10^6 CFU in 5 μl.\n\nIL-6 | fell"
    assert part(document, "fell").section == "Methods"


def test_docx_never_resolves_entities(read):
    [skipped] = read("a.docx", docx("<w:p><w:r><w:t>&e;</w:t></w:r></w:p>", '<!DOCTYPE x [<!ENTITY e "SECRET">]>'))
    assert "entities" in skipped.cause


def test_html(read):
    [document] = read("a.html", HTML)
    assert (document.id, document.title) == ("10.1000/web", "Dosing")
    paragraphs = "Dosing/Methods/We gave 10^6 CFU daily./One/Two/Mice/Café & β/Results/Arm | 5"
    assert document.text.split("\n\n") == paragraphs.split("/")
    assert [part(document, word).section for word in ("Café", "Arm")] == ["Methods > Mice", "Results"]
    assert (document.metadata["authors"], document.metadata["year"]) == (["Li B"], 2021)


def test_html_in_the_encoding_that_it_declares(read):
    page = '<meta charset="iso-8859-1"><p>Café “noir”</p>'
    assert read("a.htm", page.encode("cp1252"))[0].text == "Café “noir”"


def test_html_too_deep_to_parse_is_refused_and_not_cut_short(read):
    assert "nested" in read("a.html", "<p>Start</p>" + "<div>" * 3000 + "End")[0].cause


def test_markdown(read):
    [document] = read("a.md", MARKDOWN)
    assert document.title == "Alleles: notes"
    assert (
        document.text == "Findings\n\nCYP2D6*4 and CYP2D6*10 are slow, as shown at p <0.05.\n\nAllele | Share\n\nA | 5%"
    )
    assert document.metadata == {"file": "a.md", "authors": ["Li B"], "year": 2022, "project": "PGx"}
    assert part(document, "slow").section == "Findings"


def test_markup_quoted_in_a_text_file_does_not_set_its_encoding(read):
    text = '<b>Café</b> needs <meta charset="iso-8859-1">'
    assert read("a.txt", text)[0].text == text


def test_a_file_is_known_by_its_content_and_not_its_name(read):
    [first], [renamed], [other] = read("a.txt", "One.\n"), read("b.txt", "One.  \r\n"), read("a.txt", "Two.")
    assert first.id == renamed.id != other.id
