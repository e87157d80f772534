"""PubMed XML of any size, made from the 19,997 abstracts."""

import gzip
import random
from collections.abc import Iterator
from itertools import chain, count, islice
from pathlib import Path
from xml.sax.saxutils import escape

from app.corpus.documents import Document
from app.corpus.formats import read_sources

# As in NLM's baseline.
_RECORDS_PER_FILE = 30_000
_FIRST_INVENTED_PMID = 100_000_000
_AUTHORS, _HEADINGS, _JOURNALS = 6, 10, 500
FIRST_YEAR, LAST_YEAR = 1985, 2024


def papers(abstracts: Path, number: int) -> Iterator[Document]:
    """The real abstracts first, then ones made of their sentences drawn at random. Copies would not do: ten copies of
    one abstract would fill every top ten."""
    real = [record for record in islice(read_sources([abstracts]), number) if isinstance(record, Document)]
    return islice(chain(real, _invented(real, random.Random(0))), number)


def write_pubmed_xml(abstracts: Path, folder: Path, records: int) -> Path:
    folder.mkdir()
    choice = random.Random(0)
    articles = (article(paper, choice) for paper in papers(abstracts, records))
    for start in range(0, records, _RECORDS_PER_FILE):
        with gzip.open(folder / f"{start:09}.xml.gz", "wt", compresslevel=1, encoding="utf-8") as file:
            file.write("<PubmedArticleSet>\n")
            file.writelines(islice(articles, _RECORDS_PER_FILE))
            file.write("</PubmedArticleSet>\n")
    return folder


def _invented(real: list[Document], choice: random.Random) -> Iterator[Document]:
    sentences = [sentence for paper in real for sentence in paper.text.split(". ")]
    for pmid in count(_FIRST_INVENTED_PMID):
        model = choice.choice(real)
        text = ". ".join(choice.choices(sentences, k=model.text.count(". ") + 1))
        yield Document(str(pmid), text, model.title)


def article(paper: Document, choice: random.Random) -> str:
    authors = "".join(
        f"<Author><LastName>Author{number}</LastName><ForeName>A B</ForeName><Initials>AB</Initials><AffiliationInfo>"
        "<Affiliation>Department of Medicine, A University, A City, A Country.</Affiliation></AffiliationInfo></Author>"
        for number in choice.choices(range(1_000_000), k=_AUTHORS)
    )
    headings = "".join(
        f'<MeshHeading><DescriptorName UI="D{number}" MajorTopicYN="N">Heading {number}</DescriptorName></MeshHeading>'
        for number in choice.choices(range(30_000), k=_HEADINGS)
    )
    return (
        f'<PubmedArticle><MedlineCitation Status="MEDLINE"><PMID Version="1">{paper.id}</PMID><Article><Journal>'
        f"<JournalIssue><PubDate><Year>{choice.randint(FIRST_YEAR, LAST_YEAR)}</Year></PubDate></JournalIssue>"
        f"<Title>Journal {choice.randrange(_JOURNALS)}</Title></Journal>"
        f"<ArticleTitle>{escape(paper.title or '')}</ArticleTitle>"
        f"<Abstract><AbstractText>{escape(paper.text)}</AbstractText></Abstract><AuthorList>{authors}</AuthorList>"
        "<PublicationTypeList><PublicationType>Journal Article</PublicationType></PublicationTypeList></Article>"
        f"<MeshHeadingList>{headings}</MeshHeadingList></MedlineCitation><PubmedData><ArticleIdList>"
        f'<ArticleId IdType="doi">10.5555/{choice.getrandbits(48):x}</ArticleId></ArticleIdList></PubmedData>'
        "</PubmedArticle>\n"
    )
