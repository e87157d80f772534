import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.answering.variants import group_variants
from app.text.abbreviations import find_abbreviations

SAME = [
    ("IL-36", "interleukin-36"),
    ("TNF-α", "TNFalpha"),
    ("the proteasome", "Proteasomes"),
    ("haemolytic anaemia", "hemolytic anemia"),
    ("tumours", "Tumor"),
    ("three", "3"),
    ("twenty-one", "21"),
    ("type II", "type 2"),
    ("factor Xa", "Factor 10a"),
    ("Crohn's disease", "Crohn disease"),
    ("5 to 10 percent", "5–10%"),
    ("1,000", "1000"),
    ("0.5 M", "0.5M"),
    ("3 M syndrome", "3-M syndrome"),
    ("HIV-1 M", "HIV-1-M"),
    ("Ca²⁺", "Ca(2+)"),
    ("miRNAs", "miRNA"),
    ("aspirin", "acetylsalicylic acid"),
    ("HER2", "ERBB2"),
    ("BRCA1 gene", "BRCA1"),
    ("huntingtin", "HTT"),
    ("spinal muscular atrophy (SMA)", "spinal muscular atrophy"),
]
DIFFERENT = [
    ("IL-6", "IL-6R"),
    ("IL-1α", "IL-1β"),
    ("type 1", "type 2"),
    ("type 1 diabetes", "type 2 diabetes"),
    ("5 mg", "50 mg"),
    ("5 mg", "5 μg"),
    ("5 mM", "5 mm"),
    ("10nM", "10nm"),
    ("1-5M", "1-5 m"),
    ("CD4+", "CD4-"),
    ("CD4", "CD4-"),
    ("CD4+ T cells", "CD4− T cells"),
    ("1.5", "15"),
    ("1-5", "15"),
    ("1/5", "1-5"),
    (".5", "5"),
    ("-5", "5"),
    ("<5%", ">5%"),
    ("3", "3%"),
    ("10⁶", "106"),
    ("chromosome X", "chromosome 10"),
    ("protein S", "proteins"),
    ("hepatitis B", "hepatitis C"),
    ("(+)-catechin", "(-)-catechin"),
    ("ALS", "SOD1"),
    ("RTT", "MECP2"),
    ("ALL", "CML"),
    ("MODY", "type 2 diabetes"),
    ("trastuzumab", "trastuzumab beta"),
    ("breast cancer", "breast neoplasms"),
    ("???", "!!!"),
]


@pytest.mark.parametrize("pair", SAME)
def test_variants_merge(terminology, pair):
    assert group_variants(pair, [], terminology) == [[0, 1]]


@pytest.mark.parametrize("pair", DIFFERENT)
def test_related_things_stay_apart(terminology, pair):
    assert group_variants(pair, [], terminology) == [[0], [1]]


def test_defined_abbreviations_merge_without_a_terminology():
    defined = find_abbreviations("Zorbic lipase (ZL) is inhibited.")
    texts = ["ZL", "ZL inhibitors", "zorbic lipases", "zorbic lipase (ZL)", "zorbic lipase inhibitor"]
    assert group_variants(texts, defined) == [[0, 2, 3], [1, 4]]


@pytest.mark.parametrize(
    ("passage", "texts", "groups"),
    [
        ("Multiple sclerosis (MS) by mass spectrometry (MS).", ["MS", "multiple sclerosis", "mass spectrometry"], 3),
        ("Cystic fibrosis (CF) is common.", ["CF", "CFTR"], 2),
        ("Giant axonal neuropathy (GAN) is rare.", ["GAN gene", "giant axonal neuropathy"], 2),
        ("Transforming growth factor-β1 (TGF-β) rose.", ["TGF-β", "TGF-β1"], 2),
        ("", ["PD-1", "PDCD1", "SNCA"], 3),
    ],
)
def test_nothing_chains_through_an_ambiguous_name(terminology, passage, texts, groups):
    assert len(group_variants(texts, find_abbreviations(passage), terminology)) == groups


@settings(derandomize=True, max_examples=100, deadline=None)
@given(
    texts=st.lists(
        st.sampled_from([text for pair in SAME + DIFFERENT for text in pair]) | st.text(max_size=6), max_size=30
    )
)
def test_groups_are_a_partition_that_never_joins_different_things(terminology, texts):
    groups = group_variants(texts, [], terminology)
    assert sorted(index for group in groups for index in group) == list(range(len(texts)))
    assert groups == sorted(groups)
    for group in groups:
        assert not any(set(pair) <= {texts[index] for index in group} for pair in DIFFERENT)
