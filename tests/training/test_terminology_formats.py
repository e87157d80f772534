import gzip
import re
from pathlib import Path

import pytest
from typer.testing import CliRunner

from app.errors import InvalidInput
from app.inference.bundle import Bundle
from app.text.terminology import Terminology
from training.cli.main import cli
from training.terminology.semantic_types import GROUP_OF_TYPE, TREE_PREFIXES


@pytest.fixture
def compiled(tmp_path):
    def compile_files(files, *options):
        for name, text in files.items():
            content = text if isinstance(text, bytes) else text.encode()
            (tmp_path / name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
        sources = options or [str(tmp_path / name) for name in files]
        CliRunner().invoke(cli, ["terminology", *sources, "--out", str(tmp_path / "out")], catch_exceptions=False)
        return Terminology(Bundle.open(tmp_path / "out").file)

    return compile_files


def test_umls_keeps_english_names_that_are_not_suppressed(compiled):
    rows = [
        ("ENG", "S", "zorbic fever", "N"),
        ("ENG", "P", "Zorbosis", "N"),
        ("FRE", "P", "zorbose", "N"),
        ("ENG", "S", "zorb pox", "O"),
    ]
    names = "".join(
        f"C1|{lang}|{status}|L1|PF|S1|Y|A1||||SRC|PT|1|{name}|0|{off}||\n" for lang, status, name, off in rows
    )
    terminology = compiled({"MRSTY.RRF": "C1|T047|B2|Disease or Syndrome|AT1||\n", "MRCONSO.RRF.gz": names})
    (concept,) = terminology.lookup("zorbic fevers")
    assert (concept.id, concept.groups) == ("UMLS:C1", ("DISO",))
    assert terminology.synonyms(concept) == ("Zorbosis", "zorbic fever")


def test_mesh_xml_keeps_narrower_concepts_apart_and_supplements_inherit_types(compiled):
    def concept(preferred, id_, *terms):
        listed = "".join(f"<Term><String>{term}</String></Term>" for term in terms)
        content = f"<ConceptUI>{id_}</ConceptUI><TermList>{listed}</TermList>"
        return f'<Concept PreferredConceptYN="{preferred}">{content}</Concept>'

    descriptors = f"""<DescriptorRecordSet><DescriptorRecord><DescriptorUI>D1</DescriptorUI>
        <TreeNumberList><TreeNumber>C04.1</TreeNumber></TreeNumberList><ConceptList>
        {concept("Y", "M1", "Zorboma", "Zorb Tumor")}{concept("N", "M2", "Juvenile Zorb")}
        </ConceptList></DescriptorRecord></DescriptorRecordSet>"""
    supplements = f"""<SupplementalRecordSet><SupplementalRecord><SupplementalRecordUI>C1</SupplementalRecordUI>
        <HeadingMappedToList><HeadingMappedTo><DescriptorReferredTo><DescriptorUI>*D1</DescriptorUI>
        </DescriptorReferredTo></HeadingMappedTo></HeadingMappedToList>
        <ConceptList>{concept("Y", "M3", "Quax syndrome")}</ConceptList></SupplementalRecord></SupplementalRecordSet>"""
    terminology = compiled({"supp.xml": supplements, "desc.xml": descriptors})
    found = [terminology.lookup(name)[0] for name in ("zorb tumours", "juvenile zorb", "Quax syndrome")]
    assert [(c.id, c.types) for c in found] == [("MESH:D1", ("T191",)), ("MESH:M2", ("T191",)), ("MESH:C1", ("T191",))]


def test_obo_keeps_exact_synonyms_of_live_terms(compiled):
    obo = """format-version: 1.2\n\n[Term]\nid: ZO:1\nname: zorbosis ! a remark\nsynonym: "zorbic fever" EXACT []
synonym: "fever" BROAD []\n\n[Term]\nid: ZO:2\nname: old zorb\nis_obsolete: true
[Typedef]\nid: part_of\nname: part of\n"""
    terminology = compiled({"zo.obo": obo})
    assert len(terminology) == 1
    assert terminology.synonyms(terminology.lookup("zorbosis")[0]) == ("zorbosis", "zorbic fever")


@pytest.mark.parametrize(
    "table",
    [
        "Z0001\tzorbosis\nZ0001\tzorbic fever, acute\n",
        '\ufeffMy terms\r\nConcept ID,Synonyms\r\n\r\nZ0001,zorbosis\r\n,\r\nZ0001,"zorbic fever, acute"\r\n',
        "synonym;remarks;id\rzorbosis;;Z0001\rzorbic fever, acute;rare;Z0001\r",
        "zorbosis\tzorbosis\nZORBOSIS\tzorbic fever, acute\n",
        "term;synonym\n zorbosis ; zorbic fever, acute\n",
    ],
)
def test_tables_as_people_save_them(compiled, table):
    terminology = compiled({"terms.csv": table})
    assert len(terminology) == 1
    assert terminology.synonyms(terminology.lookup("zorbosis")[0]) == ("zorbosis", "zorbic fever, acute")


def test_mesh_and_hgnc_tables_join_a_gene_with_its_protein(compiled, tmp_path):
    header = "HGNC ID\tApproved symbol\tApproved name\tStatus\tAlias symbols\tPrevious symbols\tLocus type\n"
    files = {
        "mesh-descriptors.tsv.gz": "D1\tKinases, Zorbic\tZorbic Kinases\tD08.811\t\n",
        "mesh-supplementary.tsv.gz": "C1\tZRB1 protein, human\tzorbin, human\tD1\nC2\tZrb1 protein, mouse\t\tD1\n",
        "hgnc.tsv.gz": header + "HGNC:1\tZRB1\tzorb homolog 1\tApproved\tZAP\t\tgene with protein product\n",
    }
    terminology = compiled(files, "--mesh-hgnc", str(tmp_path))
    (gene,) = terminology.lookup("zorbin")
    assert (gene.id, gene.types, len(terminology)) == ("HGNC:1", ("T028", "T116", "T126"), 2)
    assert (terminology.lookup("ZAP"), terminology.lookup("zap")) == ((gene,), ())


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("terms.pdf", "x", "is not MRCONSO"),
        ("terms.csv", "a,b,c\n", "a concept and one name"),
        ("terms.csv", "", "hold no names"),
        ("terms.csv", b"caf\xe9,x\n", "UTF-8"),
        ("desc.xml", "<a>", "well-formed"),
        ("MRCONSO.RRF", "C1|ENG\n", "line 1"),
    ],
)
def test_bad_files_name_their_cause(compiled, name, content, cause):
    with pytest.raises(InvalidInput, match=cause):
        compiled({name: content})


def test_the_documented_tree_table_is_the_one_used():
    page = (Path(__file__).parents[2] / "docs/terminology.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| (T\d{3}) [^|]+\| (\w+) \| (.+) \|$", page, re.MULTILINE)
    assert rows == [(type_id, GROUP_OF_TYPE[type_id], prefixes) for type_id, prefixes in TREE_PREFIXES.items()]
