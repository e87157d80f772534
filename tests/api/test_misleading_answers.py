"""Lists and summaries must not say what their sources do not. The passages are model-written."""

import pytest

KINASES = "Imatinib inhibits ABL1, KIT and PDGFRA but not SRC, EGFR or FLT3."
RETRACTED = {"text": "Zorafenib is a pill that cures melanoma. Zorafenib causes deafness and gout."}
RETRACTED |= {"metadata": {"retracted": True}}


def ask(client, question, *passages):
    passages = [{"text": each} if isinstance(each, str) else each for each in passages]
    return [
        each["text"]
        for each in client.post("/answer", json={"question": question, "passages": passages}).json()["answers"]
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Lithium caused tremor and polyuria, but not neutropenia or alopecia.",
        "Lithium caused tremor and polyuria, without rash, diarrhoea or vomiting.",
        "Lithium causes tremor and polyuria. Lithium does not cause rash or alopecia.",
        "The side effects of lithium were tremor and polyuria. No rash, fever or seizures were seen.",
        "Tremor and polyuria are side effects of lithium, whereas rash and alopecia are not.",
        "Side effects of lithium include, but are not limited to, tremor and polyuria.",
        "Patients who did not stop lithium developed tremor and polyuria.",
        "Patients without diabetes developed tremor and polyuria on lithium.",
        "Tremor and polyuria are not uncommon side effects of lithium.",
        "Lithium does not cause rash and causes tremor and polyuria.",
        "Although not dangerous, tremor and polyuria are side effects of lithium.",
        "There were no side effects of lithium other than tremor and polyuria.",
        "No deaths occurred, and tremor and polyuria were the side effects of lithium.",
    ],
)
def test_a_list_leaves_out_what_is_denied_and_nothing_else(demo_client, text):
    items = ask(demo_client, "List the side effects of lithium.", text)
    assert {item.lower() for item in items} == {"tremor", "polyuria"}


def test_a_negative_question_gets_the_denied_items(demo_client):
    assert set(ask(demo_client, "List the kinases that imatinib does not inhibit.", KINASES)) == {"SRC", "EGFR", "FLT3"}


@pytest.mark.parametrize(
    "question, text, items",
    [
        (
            "List the diseases caused by enteroviruses.",
            "Enteroviruses cause {}, {} and {}.",
            ["hand, foot and mouth disease", "herpangina", "meningitis"],
        ),
        (
            "List the scales used.",
            "We used the {} and the {}.",
            ["Hospital Anxiety and Depression Scale", "Beck Depression Inventory"],
        ),
        ("List the components of Lonsurf.", "Lonsurf consists of {} and {}.", ["trifluridine", "tipiracil"]),
    ],
)
def test_a_name_is_not_cut_at_and_but_a_mixture_is(demo_client, question, text, items):
    assert sorted(ask(demo_client, question, text.format(*items))) == sorted(items)


@pytest.mark.parametrize("question", ["What is zorafenib?", "List the side effects of zorafenib."])
def test_a_retracted_paper_is_used_only_for_want_of_another(demo_client, question):
    sound = "Zorafenib is an oral drug that blocks BRAF. The side effects of zorafenib are rash and nausea."
    given = " ".join(ask(demo_client, question, RETRACTED, sound))
    assert given and "deafness" not in given and "cures" not in given
    assert "deafness" in " ".join(ask(demo_client, question, RETRACTED, "Ribosomes make proteins."))


@pytest.mark.parametrize(
    "opening", ["Summarise the evidence on", "Give me an overview of", "Could you please describe"]
)
def test_a_summary_shows_a_conflict_however_it_is_asked_for(demo_client, opening):
    (summary,) = demo_client.post("/answer", json={"question": f"{opening} examplumab"}).json()["answers"]
    assert "no better than placebo" in summary["text"] and "reduced" in summary["text"]
    assert "Examplumab" in summary["evidence"][0]["quote"] and "every patient" not in summary["text"]


def test_however_does_not_join_two_papers(demo_client):
    mice = "Doses were low. However, zorafenib did not shrink melanoma tumours in mice."
    (summary,) = ask(
        demo_client, "Describe zorafenib in melanoma.", "Zorafenib is approved for melanoma in adults.", mice
    )
    assert "did not shrink" in summary and "approved" in summary and "adults. However" not in summary


def test_a_chain_of_pronouns_keeps_its_subject(demo_client):
    other = "Dabrafenib came first. It is taken daily. It causes fatal bleeding, unlike the BRAF inhibitor zorafenib."
    (summary,) = ask(demo_client, "What is zorafenib?", "Zorafenib is a BRAF inhibitor for melanoma.", other)
    assert "Zorafenib is" in summary and ("It " not in summary or "Dabrafenib came first. It" in summary)


def test_a_request_with_no_subject_gets_more_than_the_last_sentence(demo_client):
    text = "We enrolled forty adults. Exercise is an effective treatment that lowers blood pressure in older people."
    assert ask(demo_client, "Summarise this.", text) == [text]
