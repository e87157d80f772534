"""Small model-written files in each format."""

import io
import zipfile

import openpyxl


def pubmed_article(pmid, title="A title.", abstract="<AbstractText>Text.</AbstractText>", citation="", data=""):
    return f"""<PubmedArticle><MedlineCitation><PMID Version="1">{pmid}</PMID><Article>
<Journal><JournalIssue><PubDate><MedlineDate>2019 Dec-2020 Jan</MedlineDate></PubDate></JournalIssue>
<Title>Journal of Examples</Title><ISOAbbreviation>J Ex</ISOAbbreviation></Journal>
<ArticleTitle>{title}</ArticleTitle><Abstract>{abstract}</Abstract>
<AuthorList><Author><LastName>Müller</LastName><ForeName>Ann B</ForeName><Initials>AB</Initials></Author>
<Author><CollectiveName>The Trial Group</CollectiveName></Author></AuthorList>
<PublicationTypeList><PublicationType>Review</PublicationType></PublicationTypeList></Article>
{citation}</MedlineCitation><PubmedData>{data}</PubmedData></PubmedArticle>"""


def pubmed_set(*records, doctype=""):
    return f'<?xml version="1.0"?>\n{doctype}<PubmedArticleSet>\n{"".join(records)}</PubmedArticleSet>\n'


MEDLINE = """PMID- 11
OWN - NLM
DP  - 2020 Feb
TI  - Nutlin in
      tumours.
LID - S1(19)3 [pii]
LID - 10.1000/ABC [doi]
AB  - BACKGROUND: Cells that were
      TP53-null resisted. RESULTS: Others died.
AU  - Müller AB
CN  - The Trial Group
PT  - Journal Article
TA  - J Ex
JT  - Journal of Examples
MH  - *Neoplasms/drug therapy
PMC - PMC77

PMID- 12
TI  - Second.
RIN - J Ex. 2021;1:1. PMID: 13
"""

RIS = """TY  - JOUR
TI  - Naloxone
AU  - Müller, Ann
AU  - Li, Bo
T2  - Journal of Examples
AB  - It reverses
overdose.
DA  - 2024/05//
DO  - https://doi.org/10.1000/NAL
KW  - opioids
antidotes
ER  -

TY  - JOUR
T1  - Second
N2  - More.
ER  -
"""

ENDNOTE_XML = """<?xml version="1.0" encoding="UTF-8" ?><xml><records><record>
<contributors><authors><author><style face="normal">Li, B.</style></author></authors></contributors>
<titles><title><style face="normal">Dosing</style></title><secondary-title>J Ex</secondary-title></titles>
<dates><year>2018</year></dates><accession-num>31</accession-num>
<abstract><style face="normal">We gave 10</style><style face="superscript">6</style><style> CFU.</style></abstract>
<remote-database-provider>NLM</remote-database-provider></record></records></xml>"""

ABSTRACT_TEXT = """1. J Ex. 2020 Feb;63(2):103. doi: 10.1000/abc. Epub 2019
Mar 25.

Nutlin in
tumours.

Müller AB(1), Li B(#)(1)(2); Trial Group.

Author information:
(1)A university.

Comment in
    J Ex. 2021;1:1.

BACKGROUND: Cells resisted.

2. Others died.

Copyright © 2019 The Authors.

DOI: 10.1000/ABC
PMCID: PMC77
PMID: 11 [Indexed for MEDLINE]

Conflict of interest statement: None.


2. J Ex. 2021;1:1.

RETRACTED ARTICLE

Second.

[No authors listed]

PMID: 12
"""

SUMMARY_TEXT = """1: Müller AB, Li B. Does nutlin kill E. coli? J Ex. 2020 Feb;63(2):103. doi:
10.1000/abc. Epub 2019 Mar 25. Erratum in: J Ex. 2021;1:1. doi: 10.1000/err. PMID:
11; PMCID: PMC77.

2: Li B. Second. J Ex. 2021;1:1. PMID: 12.
"""

JATS = """<!DOCTYPE article PUBLIC "-//NLM//DTD JATS" "JATS-archivearticle1.dtd">
<article article-type="research-article"><front>
<journal-meta><journal-title-group><journal-title>Journal of Examples</journal-title></journal-title-group>
</journal-meta>
<article-meta><article-id pub-id-type="doi">10.1000/JATS</article-id><article-id pub-id-type="pmc">77</article-id>
<title-group><article-title>TNF-&alpha; in <italic>mice</italic></article-title></title-group>
<contrib-group><contrib contrib-type="author"><name><surname>Li</surname><given-names>Bo-Yu</given-names></name>
</contrib><contrib contrib-type="editor"><name><surname>Editor</surname></name></contrib></contrib-group>
<pub-date><year>2011</year></pub-date><abstract><p>It fell.</p></abstract></article-meta></front>
<body><sec><label>2</label><title>Methods</title>
<sec><title>Mice</title><p>Each got <ext-link xlink:href="u">infliximab</ext-link>.<table-wrap><label>Table 1</label>
<caption><p>Doses.</p></caption><table><tr><td>1</td><td>5 mg</td></tr></table></table-wrap></p></sec>
<p>All were weighed.</p></sec></body>
<back><ref-list><ref><pub-id pub-id-type="pmid">99</pub-id>Cited work.</ref></ref-list></back></article>"""

HTML = """<!DOCTYPE html><html><head><meta charset="utf-8"><title>Site | Dosing</title>
<meta name="citation_title" content="Dosing"><meta name="citation_doi" content="10.1000/Web">
<meta name="citation_author" content="Li B"><meta name="citation_date" content="2021/03/04">
<style>p {}</style></head><body><nav>Home</nav><script>let x;</script>
<h1>Dosing</h1><h2>Methods</h2><div>We gave 10<sup>6</sup>
CFU<br>daily.<ul><li>One</li><li>Two</li></ul></div><h3>Mice</h3><p>Café &amp; β</p><h2>Results</h2>
<table><tr><th>Arm</th><td>5</td></tr></table><footer>Cookies</footer></body></html>"""

MARKDOWN = """---
title: "Alleles: notes"
author: [Li B]
date: 2022-01-05
project: PGx
---
## Findings

CYP2D6*4 and CYP2D6*10 are **slow**, as [shown](https://example.org/x) at p <0.05.

| Allele | Share |
|---|---|
| A | 5% |
"""

TABLE = [
    ["PMID", "Title", "Abstract", "Authors", "Publication Year", "Arm"],
    ["11", "Café, sleep", 'It delayed "deep" sleep; much.', "Müller AB, Li B.", "2020", "A"],
    ["12", "Second", "Two\nlines.", "Li, Bo", "2021", ""],
]


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return file.getvalue()


def unzipped(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def workbook(**sheets):
    book = openpyxl.Workbook(write_only=True)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def docx(body, doctype=""):
    namespace = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    styles = "".join(
        f'<w:style w:styleId="{key}"><w:name w:val="{name}"/></w:style>'
        for key, name in {"Titel": "Title", "berschrift1": "heading 1"}.items()
    )
    return zipped(
        {
            "word/document.xml": f"{doctype}<w:document {namespace}><w:body>{body}</w:body></w:document>",
            "word/styles.xml": f"<w:styles {namespace}>{styles}</w:styles>",
        }
    )


DOCX_BODY = """<w:p><w:pPr><w:pStyle w:val="Titel"/></w:pPr><w:r><w:t>Protocol</w:t></w:r></w:p>
<w:p><w:pPr><w:pStyle w:val="berschrift1"/></w:pPr><w:r><w:t>Methods</w:t></w:r></w:p>
<w:p><w:r><w:t>We gave 10</w:t></w:r><w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>6</w:t></w:r>
<w:del><w:r><w:delText> cells</w:delText></w:r></w:del><w:ins><w:r><w:t> CFU in 5 </w:t></w:r></w:ins>
<w:r><w:sym w:font="Symbol" w:char="F06D"/><w:t>l.</w:t></w:r><w:r><w:instrText>ADDIN EN.CITE</w:instrText></w:r></w:p>
<w:tbl><w:tr><w:tc><w:p><w:r><w:t>IL</w:t><w:noBreakHyphen/><w:t>6</w:t></w:r></w:p></w:tc>
<w:tc><w:p><w:r><w:t>fell</w:t></w:r></w:p></w:tc></w:tr></w:tbl>"""

SCANNED_PAGE = None


def pdf(*pages, title=""):
    """Each page is a list of lines. `10^{6}` sets a real superscript, and SCANNED_PAGE is a bare image."""
    kids = " ".join(f"{5 + 2 * index} 0 R" for index in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
        f"<</Title({title})>>",
    ]
    for lines in pages:
        shown = " ".join(f"({line}) Tj T*" for line in lines or ())
        shown = shown.replace("^{", ") Tj /F 7 Tf 4 Ts (").replace("}", ") Tj /F 10 Tf 0 Ts (")
        image = "q 500 0 0 700 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q"
        stream = image if lines is SCANNED_PAGE else f"BT /F 10 Tf 12 TL 50 750 Td {shown} ET"
        resources = "/Resources<</Font<</F 3 0 R>>>>"
        objects.append(f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]{resources}/Contents {len(objects) + 2} 0 R>>")
        objects.append(f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream")
    file, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += f"{len(file):010} 00000 n \n"
        file += f"{number} 0 obj\n{body}\nendobj\n"
    trailer = f"trailer\n<</Size {len(objects) + 1}/Root 1 0 R/Info 4 0 R>>\nstartxref\n{len(file)}\n%%EOF"
    return (file + table + trailer).encode("cp1252")
