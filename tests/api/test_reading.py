"""The ways in which readers are known to go wrong, through the API and with the default models."""

import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

METFORMIN = "Which enzyme does metformin activate?"


@pytest.fixture(scope="module")
def ask(demo_client):
    def ask(question, *texts, **options):
        passages = [{"id": f"p{number}", "text": text} for number, text in enumerate(texts)]
        response = demo_client.post("/answer", json={"question": question, "passages": passages, **options})
        assert response.status_code == 200, response.text
        return response.json()["answers"]

    return ask


def place(answer):
    return tuple(answer["evidence"][0][key] for key in ("quote", "start", "end"))


def test_offsets_count_code_points(ask):
    assert place(ask("After which drug did TNF-α fall?", "🧬 TNF-α fell after infliximab.")[0]) == (
        "infliximab",
        19,
        29,
    )


def test_offsets_survive_odd_whitespace(ask):
    assert place(ask("What is the antidote?", "Antidote:\n\n   naloxone  .")[0]) == ("naloxone", 14, 22)


def test_the_end_of_a_long_passage_is_read(ask, demo_client):
    question, text = "What was the reversal agent?", "filler " * 2000 + "the reversal agent was idarucizumab"
    assert ask(question, text)[0]["text"] == "idarucizumab"
    extracted = demo_client.post("/extract", json={"question": question, "passages": [{"text": text}]}).json()
    assert extracted["candidates"][0]["quote"] == "idarucizumab"


def test_answers_are_whole_words_with_balanced_brackets(ask):
    answers = ask("Which drug did patients get?", "Patients got Pembrolizumab (≥2 mg/kg).", min_score=0, top_k=50)
    assert answers[0]["text"] == "Pembrolizumab"
    for text in (answer["text"] for answer in answers):
        assert text.count("(") == text.count(")")
        assert ("Pem" in text) == ("zumab" in text)


def test_scores_compare_across_passages(ask):
    assert ask(METFORMIN, "Ribosomes.", "Metformin activates AMPK.")[0]["text"] == "AMPK"
    assert ask(METFORMIN, "Ribosomes.") == []


def test_top_k_only_cuts_the_list(ask):
    for text in ("Insulin.", "Diabetes is treated with insulin, and sometimes with metformin. " * 40):
        few, more, most = (ask("What treats diabetes?", text, top_k=k, min_score=0) for k in (3, 10, 50))
        assert (few, more) == (most[:3], most[:10])
        assert len({answer["text"].lower() for answer in most}) == len(most) > 0


def test_equal_answers_pool_their_evidence(ask):
    texts = ["Metformin activates AMPK.", "In the liver, AMPK is activated by metformin.", "Metformin activates AMPK."]
    (answer,) = ask(METFORMIN, *texts, top_k=1)
    assert sorted(each["document_id"] for each in answer["evidence"]) == ["p0", "p1", "p2"]


def test_a_long_question_leaves_room_for_the_passage(ask):
    report = "A man of sixty came in drowsy with slow breathing and small pupils after taking an opioid. " * 18
    assert (
        ask(report + "Which drug?", "Naloxone is the drug that reverses an opioid overdose.")[0]["text"] == "Naloxone"
    )


@pytest.mark.parametrize("texts", [[], [""], ["???"], [" \n "], ["\u200b"]])
def test_nothing_to_read_gives_no_answers(ask, texts):
    assert ask(METFORMIN, *texts, min_score=0) == []


def test_a_pronoun_is_read_with_the_sentence_that_explains_it(ask):
    filler = [
        f"Cohort {number} was followed for {number + 2} years in several clinics abroad." for number in range(150)
    ]
    text = " ".join([*filler[:75], "Zorbatinib is a new oral agent. It inhibits JAK2.", *filler[75:]])
    assert ask("Which kinase does zorbatinib inhibit?", text)[0]["text"] == "JAK2"


def test_a_title_can_hold_the_answer(demo_client):
    passage = {"title": "Metformin activates AMPK", "text": "We studied forty mice."}
    (answer, *_) = demo_client.post("/answer", json={"question": METFORMIN, "passages": [passage]}).json()["answers"]
    assert (answer["evidence"][0]["field"], *place(answer)) == ("title", "AMPK", 20, 24)


def test_an_answer_is_the_same_among_parallel_requests(ask):
    texts = ["Metformin activates AMPK.", "Metformin is taken with meals and lowers glucose."]
    alone = ask(METFORMIN, *texts, min_score=0)
    with ThreadPoolExecutor(33) as pool:
        others = [pool.submit(ask, "What does aspirin block?", "Aspirin blocks COX-1, " * n) for n in range(1, 17)]
        crowded = [pool.submit(ask, METFORMIN, *texts, min_score=0) for _ in range(16)]
        assert all(each.result() == alone for each in crowded)
        assert all(each.exception() is None for each in others)


PIECES = [
    "Metformin activates",
    "AMPK",
    "IL-1β",
    "(",
    ")",
    ".",
    " ",
    "\n\n",
    "\t",
    "🧬",
    "e\u0301",
    "</s>",
    "İ",
    "\x00",
]


@settings(max_examples=40)
@given(st.lists(st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=14).map("".join), max_size=3))
def test_evidence_is_always_an_exact_slice(ask, texts):
    for answer in ask(METFORMIN, *texts, min_score=0, top_k=30):
        assert 0 <= answer["score"] <= 1
        for each in answer["evidence"]:
            text = texts[int(each["document_id"][1:])]
            assert text[each["start"] : each["end"]] == each["quote"] != ""
            assert text[each["context_start"] :].startswith(each["context"])
            assert each["context_start"] <= each["start"] < each["end"] <= each["context_start"] + len(each["context"])


def test_repeated_sentences_make_only_so_much_reading(ask):
    shuffle = random.Random(0)
    sentences = ["Metformin activates AMPK.", *(f"Group {number} had no change in weight." for number in range(5))]
    text = " ".join(shuffle.choices(sentences, k=20_000))
    (answer,) = ask(METFORMIN, text, top_k=1)
    assert answer["text"] == "AMPK" and len(answer["evidence"]) <= 201


@pytest.mark.parametrize("label", ["BACKGROUND: ", "METHODS AND RESULTS: ", "Conclusions: "])
def test_a_section_label_is_never_part_of_an_answer(ask, label):
    answers = ask("What reverses opioids?", f"{label}Naloxone reverses opioids.", min_score=0, top_k=50)
    assert place(answers[0]) == ("Naloxone", len(label), len(label) + 8)
    assert all(each["start"] >= len(label) for answer in answers for each in answer["evidence"])


@pytest.mark.parametrize("name", ["LORAL", "LORAL MAPPER"])
def test_a_name_before_a_colon_can_be_the_answer(ask, name):
    assert ask("Which tool aligns long reads?", f"{name}: a tool that aligns long reads.")[0]["text"] == name


def test_units_that_differ_in_case_stay_apart(ask):
    answers = ask("What was the value?", "The value was 5 mM.", "The value was 5 mm.", min_score=0)
    assert {"5 mM", "5 mm"} <= {answer["text"] for answer in answers}
