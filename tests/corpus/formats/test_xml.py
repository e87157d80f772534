import gzip
import tracemalloc

import pytest

from app.corpus.documents import Document
from app.corpus.formats import Deletion, Skipped, read_sources
from tests.corpus.formats.samples import ENDNOTE_XML, JATS, pubmed_article, pubmed_set


def test_a_citation_keeps_its_own_identifiers_and_not_those_it_cites(read):
    cited = '<Reference><ArticleIdList><ArticleId IdType="pmc">PMC9</ArticleId></ArticleIdList></Reference>'
    data = f'<ArticleIdList><ArticleId IdType="doi">10.1000/AB</ArticleId></ArticleIdList><ReferenceList>{cited}'
    comment = '<CommentsCorrections RefType="RetractionOf"><PMID>8</PMID></CommentsCorrections>'
    [document] = read("a.xml", pubmed_set(pubmed_article(7, citation=comment, data=data + "</ReferenceList>")))
    assert (document.id, document.title, document.text) == ("7", "A title.", "Text.")
    assert document.metadata == {
        "pmid": "7",
        "doi": "10.1000/ab",
        "authors": ["Müller AB", "The Trial Group"],
        "year": 2019,
        "journal": "J Ex",
        "journal_title": "Journal of Examples",
        "publication_types": ["Review"],
    }


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("We gave 10<sup>6</sup> CFU of <i>S. aureus</i> daily.", "We gave 10^6 CFU of S. aureus daily."),
        ("<i>10</i><sup><b>−3</b></sup> M", "10^−3 M"),
        ("5 mg/m<sup>2</sup>, CO<sub>2</sub>, CD4<sup>+</sup>, 1<sup>st</sup>", "5 mg/m², CO2, CD4+, 1st"),
        ("BRAF<sup>V600E</sup> and 10<sub>2</sub>", "BRAF^V600E and 10_2"),
        ("p &lt; 0.05<!-- note --> <![CDATA[in <PubmedArticle> too]]>", "p < 0.05 in <PubmedArticle> too"),
        ("<mml:math>\n <mml:msup><mml:mn>10</mml:mn>\n <mml:mn>6</mml:mn></mml:msup></mml:math> CFU", "10^6 CFU"),
        ("<math><mfrac><mn>1</mn><mrow><mi>n</mi><mo>+</mo><mn>2</mn></mrow></mfrac></math>", "1/(n+2)"),
    ],
)
def test_inline_markup_keeps_its_meaning(read, markup, text):
    [document] = read("a.xml", pubmed_set(pubmed_article(1, markup, f"<AbstractText>{markup}</AbstractText>")))
    assert document.text == document.title == text


def test_every_part_of_an_abstract_is_kept_with_its_label(read):
    parts = '<AbstractText Label="AIM">To test.</AbstractText><AbstractText Label="RESULTS">It fell.</AbstractText>'
    other = "<OtherAbstract><AbstractText>In plain words.</AbstractText></OtherAbstract>"
    [document] = read("a.xml", pubmed_set(pubmed_article(1, abstract=parts, citation=other)))
    assert document.text == "AIM: To test. RESULTS: It fell.\n\nIn plain words."
    sections = [document.part_at(document.text.index(word)).section for word in ("test", "fell", "plain")]
    assert sections == ["AIM", "RESULTS", None]


@pytest.mark.parametrize(
    "record",
    [
        pubmed_article(1, citation='<CommentsCorrections RefType="RetractionIn"><PMID>2</PMID></CommentsCorrections>'),
        pubmed_article(1).replace("Review", "Retracted Publication"),
        pubmed_article(1, title="RETRACTED: A title."),
    ],
)
def test_retractions_are_marked(read, record):
    assert read("a.xml", pubmed_set(record))[0].metadata["retracted"] is True


def test_an_update_file_gives_books_and_deletions_in_order(read):
    book = """<PubmedBookArticle><BookDocument><PMID>5</PMID><Book><BookTitle>Gene Notes</BookTitle>
    <PubDate><Year>1993</Year></PubDate><AuthorList Type="editors"><Author><LastName>Editor</LastName></Author>
    </AuthorList></Book><ArticleTitle>Ataxia</ArticleTitle><AuthorList Type="authors"><Author><LastName>Li</LastName>
    </Author></AuthorList><Abstract><AbstractText>Rare.</AbstractText></Abstract></BookDocument></PubmedBookArticle>"""
    deleted = "<DeleteCitation><PMID>3</PMID><PMID>4</PMID></DeleteCitation>"
    chapter, *deletions = read("update.xml.gz", gzip.compress(pubmed_set(book, deleted).encode()))
    assert (chapter.id, chapter.title, chapter.text) == ("5", "Ataxia", "Rare.")
    assert [chapter.metadata[key] for key in ("journal", "year", "authors")] == ["Gene Notes", 1993, ["Li"]]
    assert deletions == [Deletion("3"), Deletion("4")]


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (pubmed_article(2, title="p < 0.05"), "malformed"),
        (pubmed_article(2)[:200], "cut short"),
        (pubmed_article(2)[5:], "lost its opening"),
        (pubmed_article(2, title="", abstract=""), "neither a title nor any text"),
    ],
)
def test_one_bad_record_costs_only_itself(read, bad, cause):
    first, skipped, last = read("a.xml", pubmed_set(pubmed_article(1), bad, pubmed_article(3)))
    assert (first.id, last.id) == ("1", "3")
    assert skipped.place.startswith("a.xml, ") and cause in skipped.cause


def test_entities_and_external_references_are_never_resolved(read, tmp_path):
    (secret := tmp_path / "secret.txt").write_text("SECRET")
    (dtd := tmp_path / "own.dtd").write_text('<!ENTITY outer "SECRET">')
    declarations = f'<!ENTITY file SYSTEM "{secret.as_uri()}"><!ENTITY inner "SECRET">'
    doctype = f'<!DOCTYPE PubmedArticleSet SYSTEM "{dtd.as_uri()}" [{declarations}]>'
    titles = ["&file;", "&inner;", "&outer;", "Fine"]
    records = read("a.xml", pubmed_set(*(pubmed_article(1, title) for title in titles), doctype=doctype))
    assert [type(record) for record in records] == [Skipped, Skipped, Skipped, Document]
    assert all("entity" in record.cause for record in records[:3]) and "SECRET" not in repr(records)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "iso-8859-1"])
def test_encodings_joined_files_and_comments_change_nothing(read, encoding):
    clean = pubmed_set(pubmed_article(1))
    declared = clean.replace('"1.0"', f'"1.0" encoding="{encoding.removesuffix("-sig")}"')
    joined = f"{declared}<!-- {pubmed_article(9)} -->{clean}"
    assert read("a.txt", joined.encode(encoding)) == read("a.xml", clean) * 2


def test_a_long_file_is_read_whole_in_flat_memory(tmp_path):
    text = f"<AbstractText>{'Words. ' * 1000}</AbstractText>"
    (path := tmp_path / "a.xml").write_text(pubmed_set(*(pubmed_article(n, abstract=text) for n in range(1, 2001))))
    next(read_sources([path]))
    tracemalloc.start()
    ids = [document.id for document in read_sources([path])]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert ids == [str(number) for number in range(1, 2001)]
    assert peak < path.stat().st_size / 4


def test_jats_gives_sections_tables_and_the_citation(read):
    [document] = read("a.nxml", JATS)
    assert (document.id, document.title) == ("10.1000/jats", "TNF-α in mice")
    paragraphs = "Abstract/It fell./Methods/Mice/Each got infliximab./Table 1/Doses./1 | 5 mg/All were weighed."
    assert document.text.split("\n\n") == paragraphs.split("/")
    sections = [document.part_at(document.text.index(word)).section for word in ("fell", "5 mg", "weighed")]
    assert sections == ["Abstract", "Methods > Mice", "Methods"]
    assert [document.metadata[key] for key in ("authors", "year", "pmcid")] == [["Li BY"], 2011, "PMC77"]


def test_a_jats_set_gives_each_article_and_marks_a_retracted_one(read):
    article = JATS.partition("\n")[2]
    retracted = article.replace("<abstract>", '<related-article related-article-type="retraction-forward"/><abstract>')
    documents = read("set.xml", f"<pmc-articleset>{article}{retracted}</pmc-articleset>")
    assert [document.metadata.get("retracted") for document in documents] == [None, True]


def test_endnote_xml(read):
    [document] = read("library.xml", ENDNOTE_XML)
    assert (document.id, document.title, document.text) == ("31", "Dosing", "We gave 10^6 CFU.")
    assert document.metadata == {"pmid": "31", "authors": ["Li, B."], "year": 2018, "journal": "J Ex"}


def test_other_xml_is_named_as_such(read):
    assert read("a.xml", "<rss/>") == [Skipped("a.xml", "it is not PubMed, JATS or EndNote XML")]
