import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.corpus.documents import Document
from app.synthesis.faithfulness import adds_words, is_whole_phrase, reorderings, states_a_fact
from app.synthesis.prompts import Cue
from app.synthesis.rules.questions import ask_by_rule
from app.synthesis.sections import Outline

# All model-written.
TITLE = "Effect of Ramipril in Children With Nephrotic Syndrome: A Randomised Trial"


@pytest.fixture(scope="module")
def ask(demo_service):
    terminology = demo_service.synthesisers.get("rules").editor.terminology

    def pairs(text, title=None):
        outline = Outline.of(Document("d", text, title))
        asked = ask_by_rule(outline.spans, outline.defined, terminology)
        return {question: answer.quote for _, question, answer in asked}

    return pairs


@pytest.mark.parametrize(
    ("text", "question", "answer"),
    [
        ("Thus, imatinib (400 mg) inhibits BCR-ABL.", "Which drug inhibits BCR-ABL?", "imatinib"),
        ("Vaccines prevent measles.", "What prevents measles?", "Vaccines"),
        ("RESULTS: Our data show that IL-1β causes fever in mice.", "What does IL-1β cause in mice?", "fever"),
        ("Scurvy is caused by lack of vitamin C.", "What is scurvy caused by?", "lack of vitamin C"),
        ("Scurvy is rare. It is caused by poor diet.", "What is scurvy caused by?", "poor diet"),
        ("Naloxone, an opioid antagonist, acts quickly.", "What is naloxone?", "an opioid antagonist"),
        ("Gout is a painful arthritis that affects the toe.", "Which painful arthritis affects the toe?", "Gout"),
        ("Zinc is a metal that quickly and firmly binds it.", "Which metal quickly and firmly binds it?", "Zinc"),
        ("The main cause of cirrhosis is alcohol.", "What is the main cause of cirrhosis?", "alcohol"),
        ("Lithium is effective in bipolar disorder.", "Lithium is effective in which disorder?", "bipolar disorder"),
        ("Aspirin acts by acetylating COX-1.", "How does aspirin act?", "acetylating COX-1"),
        ("Statins greatly reduce LDL by 40%.", "What effect do statins have on LDL?", "greatly reduce"),
        ("Zinc had no effect on growth.", "What effect did zinc have on growth?", "no effect"),
        ("Heparin is less effective than warfarin.", "How does heparin compare with warfarin?", "less effective"),
        ("Ramipril does not prevent migraine.", "Which drug does not prevent migraine?", "Ramipril"),
    ],
)
def test_a_claim_becomes_a_question(ask, text, question, answer):
    assert ask(text).get(question) == answer


@pytest.mark.parametrize(
    "text",
    [
        "We asked whether ramipril prevents migraine.",
        "There is no evidence that ramipril prevents migraine.",
        "We hypothesised that ramipril prevents migraine.",
        "Forty patients had an unsafe swallow.",
        "Blood pressure was measured weekly.",
        "Penicillamine chelates copper and is used to treat Wilson disease.",
    ],
)
def test_what_is_not_claimed_is_not_asked(ask, text):
    assert ask(text) == {}


def test_a_finding_takes_its_population_from_the_title_unless_it_names_one(ask):
    assert "In children with nephrotic syndrome, which drug reduced proteinuria?" in ask(
        "Ramipril reduced proteinuria.", TITLE
    )
    assert "Which drug reduced proteinuria in rats?" in ask("Ramipril reduced proteinuria in rats.", TITLE)


def test_one_abbreviation_is_asked_for_and_never_a_statistic(ask):
    text = "The odds ratio (OR) fell with glomerular filtration rate (GFR) and body mass index (BMI)."
    assert [answer for question, answer in ask(text, TITLE).items() if "stand for" in question] == [
        "glomerular filtration rate"
    ]


PIECES = "Aspirin;it;is;a;was;reduces;by;in;with;than;higher;that;and;asthma;(;);,;.;_;β;\n;which;patients;(AB);group"


@given(st.lists(st.sampled_from(PIECES.split(";")), max_size=16).map(" ".join), st.sampled_from([None, TITLE, "[", ""]))
def test_any_text_gives_questions_whose_answers_it_holds(ask, text, title):
    for question, answer in ask(text, title).items():
        assert question.endswith("?") and answer == answer.strip() != "" and answer in text


def test_a_generator_is_given_only_whole_phrases_of_sentences_that_state_facts():
    assert is_whole_phrase(Cue("It is blocked by ", "naloxone", " in rats."))
    assert not is_whole_phrase(Cue("The ", "serum", " morphine levels fell."))
    assert not is_whole_phrase(Cue("It causes ", "nausea", ", rash and fever."))
    assert states_a_fact("We found that naloxone blocks it.") and not states_a_fact("Rats were given naloxone.")


def test_a_question_that_departs_from_its_sentence_is_noticed():
    sentence = "Clozapine caused myocarditis in young adults."
    assert adds_words("Which disease is treated with clozapine?", sentence)
    assert not adds_words("Which drug causes myocarditis?", sentence)
    assert reorderings("Myocarditis caused what?", sentence) > reorderings("What caused myocarditis?", sentence) == 0
