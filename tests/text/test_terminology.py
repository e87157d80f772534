import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.text.spelling import is_word_edge, spelling_key


def quotes(terminology, text):
    return [text[mention.start : mention.end] for mention in terminology.find(text)]


def test_a_concept_has_an_id_types_groups_and_synonyms(terminology):
    (aspirin,) = terminology.lookup("acetylsalicylic acid")
    assert (aspirin.id, aspirin.types, aspirin.groups) == ("MESH:D001241", ("T109",), ("CHEM",))
    assert terminology.synonyms(aspirin)[:2] == ("Aspirin", "Acetylsalicylic Acid")


@pytest.mark.parametrize(
    ("phrase", "group"),
    [("idarucizumab", "CHEM"), ("imatinib", "CHEM"), ("breast cancer", "DISO"), ("E. coli", "LIVB"), ("Brca1", "GENE")],
)
def test_everyday_names_have_their_group(terminology, phrase, group):
    assert any(group in concept.groups for concept in terminology.lookup(phrase))


def test_the_longest_mention_wins_and_offsets_are_code_points(terminology):
    text = "🧬 Ethosuximide blocks T-type calcium channels, and IL-6R binds TNF-α."
    assert quotes(terminology, text) == ["Ethosuximide", "T-type calcium channels", "IL-6R", "TNF-α"]


def test_symbols_are_not_ordinary_words(terminology):
    assert quotes(terminology, "Was it set at 1? It was, and it aids a rest in 2.") == ["rest"]
    assert quotes(terminology, "WAS and AIDS") == ["WAS", "AIDS"]
    assert [concept.groups for concept in terminology.lookup("cat")] == [("LIVB",)]
    assert [concept.source for concept in terminology.lookup("CAT")] == ["HGNC"]


def test_a_mention_stays_within_its_phrase(terminology):
    assert "calcium. Channels" not in quotes(terminology, "It needs calcium. Channels open.")


def test_an_alias_of_several_genes_identifies_none(terminology):
    assert len(terminology.lookup("ALS")) > 1
    assert not terminology.identify("ALS")


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    text=st.lists(st.sampled_from(["IL", "-", "6", " ", "α", "aspirin", ".", "(", ")", "²"]) | st.text(max_size=3)).map(
        "".join
    )
)
def test_mentions_are_ordered_whole_and_found_by_lookup(terminology, text):
    position = 0
    for mention in terminology.find(text):
        assert position <= mention.start < mention.end
        assert is_word_edge(text, mention.start)
        assert terminology.lookup(text[mention.start : mention.end]) == mention.concepts
        position = mention.end


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.lists(st.decimals(-999, 999, places=1).filter(bool) | st.integers(1, 9999), min_size=2, max_size=2, unique=True)
)
def test_different_numbers_never_share_a_key(numbers):
    assert spelling_key(f"{numbers[0]} mg") != spelling_key(f"{numbers[1]} mg")
