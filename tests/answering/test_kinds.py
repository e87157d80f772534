"""Telling the four kinds of question apart. The questions are model-written."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.answering.kinds.closed import closed_kind
from app.answering.kinds.phrasing import as_question

KINDS = {
    "yesno": [
        "Is metformin safe in pregnancy?",
        "In adults with asthma, does vitamin D reduce exacerbations?",
        "When taken at night, is prednisone better tolerated?",
        "Doesn't aspirin cause bleeding?",
        "Can you tell me whether statins prevent dementia?",
        "Can you catch measles twice?",
        "Does cisplatin cause nausea or vomiting?",
        "Warfarin crosses the placenta, yes or no?",
        "Aspirin prevents stroke.",
        "Many trials exist. Has colchicine been shown to help after infarction?",
        "Is the drug which blocks PCSK9 approved?",
        "Is aspirin safe before or after surgery?",
        "Do statins lower LDL or triglycerides?",
        "Does exercise reduce pain or improve function?",
        "Is mortality higher in patients with diabetes or obesity?",
        "Can viral or bacterial infections trigger psoriasis?",
        "Is vitamin D useful in adults aged 65 or more?",
        "Can you give aspirin to children?",
        "Among women who are pregnant is metformin safe?",
        "Check if warfarin interacts with aspirin.",
        "I'd like to know if statins cause diabetes.",
        "Statins cause diabetes?",
        "Metformin safe in pregnancy?",
        "Won't aspirin cause bleeding?",
        "WHO recommends zinc for diarrhoea, is that true?",
        "A man who has diabetes presents with chest pain. Should he get aspirin?",
    ],
    "factoid": [
        "Which gene is mutated in cystic fibrosis?",
        "What reverses heparin?",
        "How many chromosomes does a mouse have?",
        "Name the vector of dengue.",
        "Is Tay-Sachs disease dominant or recessive?",
        "Is lupus more common in men or women?",
        "Where in the body, is renin made?",
        "Does caffeine increase blood pressure or decrease it?",
        "Is it known which gene causes cystic fibrosis?",
        "Does anyone know what reverses heparin?",
        "WAS is mutated in which disease?",
        "A man has chest pain, is sweating and has nausea. Which enzyme should be measured?",
    ],
    "list": [
        "List the side effects of amiodarone.",
        "Could you please list the risk factors for stroke?",
        "Which three drugs are used against Helicobacter pylori?",
        "What are the symptoms of hypothyroidism?",
        "Common causes of pancreatitis",
        "Can you show me the side effects of lithium?",
    ],
    "summary": [
        "What is CRISPR?",
        "How does metformin work?",
        "Describe the role of p53 in apoptosis.",
        "Can you summarise what is known about long COVID?",
        "Why do statins cause myopathy?",
        "Give me a summary of long COVID.",
        "Can you write a short overview of sepsis?",
    ],
}


@pytest.mark.parametrize("kind, question", [(kind, question) for kind, own in KINDS.items() for question in own])
def test_the_kind_is_recognised_however_it_is_typed(demo_client, kind, question):
    typed = [question, question.lower().rstrip("?."), question.upper(), f"  {question}\n"]
    batch = {"questions": [{"question": each, "passages": []} for each in typed]}
    assert [result["type"] for result in demo_client.post("/answer/batch", json=batch).json()["results"]] == [kind] * 4


@pytest.mark.parametrize(
    "question",
    [
        "drugs that can cause lupus",
        "enzyme that activates trypsinogen",
        "pancreatitis causes and treatment",
        "Show me genes that are linked to autism",
        "If untreated what does syphilis cause?",
        "Which assay gives a true or false result?",
        "A patient has fever, is confused: what is the diagnosis?",
    ],
)
def test_a_verb_alone_does_not_make_a_yes_no_question(question):
    assert closed_kind(question) is None


def test_a_given_kind_overrules_the_wording(demo_client):
    body = {"question": "Is metformin safe?", "passages": [{"text": "Metformin is safe."}], "type": "summary"}
    result = demo_client.post("/answer", json=body).json()
    assert (result["type"], result["answers"][0]["text"]) == ("summary", "Metformin is safe.")


def test_no_answer_comes_with_the_nearest_sentences(demo_client):
    texts = ["Ribosomes make proteins.", "Warfarin needs monitoring.", "Warfarin needs monitoring."]
    body = {"question": "Which gene does warfarin resistance involve?", "passages": [{"text": t} for t in texts]}
    result = demo_client.post("/answer", json=body).json()
    assert result["answers"] == []
    assert [each["quote"] for each in result["nearest"]] == [texts[1], texts[0]]


@pytest.mark.parametrize(
    "command, question",
    [
        ("List the signs of gout.", "What are the signs of gout?"),
        ("please give me a list of JAK inhibitors", "What are JAK inhibitors?"),
        ("Listeria causes which diseases?", "Listeria causes which diseases?"),
    ],
)
def test_a_command_reaches_the_reader_as_a_question(command, question):
    assert as_question(command) == question


WORDS = ["is", "or", "what", "when", "can you", "please", "(", ")", ",", "a", "more", "🧬", "n't"]


@given(st.lists(st.sampled_from(WORDS), max_size=8).map(" ".join))
def test_spacing_and_case_never_change_whether_a_sentence_is_closed(question):
    assert closed_kind(question) == closed_kind(f" {question.upper()}  ".replace(" ", "  "))
