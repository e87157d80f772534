import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.corpus.documents import Document
from app.synthesis.faithfulness import is_unfaithful, is_whole_phrase, reorderings, states_a_fact
from app.synthesis.prompts import Cue
from app.synthesis.rules.questions import ask_by_rule
from app.synthesis.sections import Outline

# All model-written.
TITLE = "Effect of Ramipril in Children With Nephrotic Syndrome: A Randomised Trial"


@pytest.fixture(scope="module")
def ask(demo_service):
    terminology = demo_service.synthesisers.get("rules").drafter.terminology

    def pairs(text, title=None):
        asked = ask_by_rule(Outline.of(Document("d", text, title)), terminology)
        return {question: answer.quote for _, question, answer in asked}

    return pairs


@pytest.mark.parametrize(
    ("text", "question", "answer"),
    [
        ("Thus, imatinib (400 mg) inhibits BCR-ABL.", "Which drug inhibits BCR-ABL?", "imatinib"),
        ("Vaccines prevent measles.", "What prevents measles?", "Vaccines"),
        ("RESULTS: Our data show that IL-1β causes fever in mice.", "What does IL-1β cause in mice?", "fever"),
        ("Scurvy is caused by lack of vitamin C.", "What is scurvy caused by?", "lack of vitamin C"),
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
        ("Data suggest that ramipril may prevent gout.", "Which drug may prevent gout?", "ramipril"),
        ("In mice, we found that ramipril prevents gout.", "Which drug prevents gout in mice?", "ramipril"),
        ("With alcohol, ramipril causes syncope.", "Which drug causes syncope with alcohol?", "ramipril"),
        ("Ramipril reduced gout (P = 0.01).", "Which drug reduced gout?", "Ramipril"),
        ("NO depletion causes vasospasm.", "What causes vasospasm?", "NO depletion"),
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
        # Denied.
        "Ramipril never prevents migraine.",
        "Ramipril no longer prevents migraine.",
        "Ramipril neither prevents migraine nor causes cough.",
        "We failed to show that ramipril prevents migraine.",
        "We couldn't confirm that ramipril prevents migraine.",
        "Few trials have shown that ramipril prevents migraine.",
        # Supposed.
        "It remains to be established that ramipril prevents migraine.",
        "Objective: To show that ramipril prevents migraine.",
        "HYPOTHESIS: Ramipril prevents migraine.",
        "It has been suggested that ramipril prevents migraine.",
        "Our results suggest that ramipril prevents migraine.",
        "Theoretically, ramipril prevents migraine.",
        "Perhaps ramipril prevents migraine.",
        "Critics claim vaccines cause autism.",
        # Taken back or limited.
        "Ramipril reduced migraine, but not significantly.",
        "Ramipril reduced migraine, although the difference was not significant.",
        "Ramipril reduced migraine (P = 0.45).",
        "Ramipril prevents migraine, but only in women.",
        "Ramipril prevents migraine (in mice only).",
        "Ramipril inhibits not only ACE but also kininase.",
        # Of another subject.
        "Ramipril, with alcohol, causes syncope.",
        "Ramipril-treated patients with asthma had more cough.",
    ],
)
def test_what_is_not_claimed_is_not_asked(ask, text):
    assert ask(text) == {}


@pytest.mark.parametrize(
    ("text", "word", "needed"),
    [
        ("Statins do not reduce gout and prevent stroke.", "stroke", "not"),
        ("Statins fail to reduce gout and prevent stroke.", "stroke", "fail"),
        ("Patients with gout had pain and reduced mobility.", "mobility", "had"),
        ("Ramipril rarely causes an increase in cough.", "cough", "rarely"),
        ("Ramipril probably is better than atenolol.", "atenolol", "probably"),
        ("Delayed treatment with ramipril increases mortality.", "mortality", "delayed"),
        ("Ramipril causes syncope, when combined with alcohol.", "syncope", "combined"),
    ],
)
def test_a_pair_keeps_what_qualifies_its_claim(ask, text, word, needed):
    pairs = [f"{question} {answer}".lower() for question, answer in ask(text).items()]
    assert pairs and all(needed in pair for pair in pairs if word in pair)


@pytest.mark.parametrize(
    "text", ["Ramipril reduced neither cough nor gout.", "Ramipril does not act by blocking renin."]
)
def test_what_is_denied_is_not_asked_for_as_an_effect_or_a_means(ask, text):
    assert set(ask(text).values()) == {"Ramipril"}


@pytest.mark.parametrize(
    "text",
    [
        "Aspirin inhibits COX-1. It is expressed in platelets.",
        "Migraine is treated with sumatriptan. This drug is expressed in platelets.",
        "Penicillamine is used to treat Wilson disease. The disease is caused by platelets.",
        "In mice, aspirin inhibits COX-1, whereas ibuprofen inhibits platelets.",
    ],
)
def test_a_subject_or_setting_is_never_guessed(ask, text):
    assert ask(text) and "platelets" not in str(ask(text))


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
    text = "We found that naloxone blocks it. Rats were given naloxone. Few studies show that naloxone blocks it."
    assert list(map(states_a_fact, Outline.of(Document("d", text)).spans)) == [True, False, False]


@pytest.mark.parametrize(
    ("said", "question", "unfaithful"),
    [
        ("caused", "Which drug causes myocarditis?", False),
        ("caused", "Which drug is approved for myocarditis?", True),
        ("caused", "Which drug does not cause myocarditis?", True),
        ("does not cause", "Which drug causes myocarditis?", True),
        ("may cause", "Which drug causes myocarditis?", True),
        ("may cause", "Which drug may cause myocarditis?", False),
    ],
)
def test_a_question_that_departs_from_its_sentence_is_noticed(said, question, unfaithful):
    assert is_unfaithful(question, Cue("", "Clozapine", f" {said} myocarditis in young adults.")) == unfaithful


def test_a_question_that_turns_its_sentence_round_is_noticed():
    sentence = "Clozapine caused myocarditis in young adults."
    assert reorderings("Myocarditis caused what?", sentence) > reorderings("What caused myocarditis?", sentence) == 0
