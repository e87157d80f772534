"""The rules for a reviewer's standard questions. The texts are model-written."""

import pytest

from app.corpus.documents import Document
from app.tables.study.facts import plain_sentences
from app.tables.study.questions import rule_for

SIZE, DESIGN, RANDOMISED = "What was the sample size?", "What was the study design?", "Was the trial randomised?"


@pytest.mark.parametrize(
    ("question", "text", "answer"),
    [
        (SIZE, "Gout affects 9 million adults. We enrolled 1,204 patients.", "1,204 patients"),
        (SIZE, "We screened 900 women. Sixty-three women were randomised.", "Sixty-three women"),
        (SIZE, "Of 400 patients, 120 patients were randomised.", "120 patients"),
        (
            SIZE,
            "Between 2001 and 2009 patients were seen. In all, 16 type 1 diabetic men took part.",
            "16 type 1 diabetic men",
        ),
        (SIZE, "Patients were randomised to placebo (n=24) or drug (n = 25).", "24 + 25"),
        (SIZE, "We studied 35 patients and 64 healthy controls.", "35 patients and 64 healthy controls"),
        (SIZE, "There were 35 study and 64 control patients.", "35 study and 64 control patients"),
        (SIZE, "Men were assigned 20 mg, and women half.", None),
        (SIZE, "After 12 weeks patients improved, and 3 patients died.", None),
        ("sample size", "The kinase has 3 domains.", None),
        ("how many participants were included in the study", "We included 40 infants.", "40 infants"),
        (DESIGN, "A pilot study. This was a randomized, double-blind trial.", "randomized, double-blind trial"),
        ("What type of study was it?", "We did a meta-analysis. One cohort study was large.", "meta-analysis"),
        (DESIGN, "A meta-analysis found harm. We ran a randomised trial.", "randomised trial"),
        (RANDOMISED, "We gave aspirin. " + "Pain fell. " * 50 + "Li ran a randomised trial.", None),
        (DESIGN, "A randomised trial is needed.", None),
        (RANDOMISED, "Patients were randomly assigned to two groups.", "yes"),
        (RANDOMISED, "In this non-randomised study we gave aspirin.", "no"),
        (RANDOMISED, "Randomised controlled trials conflict. We did a retrospective study.", "no"),
        (RANDOMISED, "We gave aspirin. A randomised trial is warranted.", None),
        (RANDOMISED, "This systematic review found one randomised trial.", None),
        (RANDOMISED, "In this non\u2010randomised study we gave aspirin.", "no"),
        (RANDOMISED, "This was a non randomised study.", "no"),
        (RANDOMISED, "Patients were not randomly assigned.", "no"),
        (RANDOMISED, "We followed 125 patients without randomization.", "no"),
        (RANDOMISED, "We did a Mendelian randomization study.", "no"),
        (RANDOMISED, "Four were not randomised. The others were randomly assigned.", "yes"),
        (RANDOMISED, "Patients were randomly\nassigned to two groups.", "yes"),
        (DESIGN, "We ran a double\u2011blind, non randomised trial.", "double-blind, non randomised trial"),
        ("Was it placebo-controlled?", "Clonidine, but not placebo, lowered blood pressure.", "yes"),
        ("Was it placebo-controlled?", "The trial was not placebo-controlled.", "no"),
        ("Was it prospective?", "We ran a prospective trial. It was retrospectively registered.", "yes"),
        ("Was it retrospective?", "We ran a trial. It was registered retrospectively.", None),
        ("Was it multicentre?", "In this multicentre trial, data from one site were lost.", "yes"),
        ("Follow-up", "Median follow\u2010up was 12\u00a0months.", "12 months"),
        ("Was it placebo-controlled?", "They took placebo or terbutaline as needed.", "yes"),
        (RANDOMISED, "Our randomised trial asked if iron cuts the need for transfusion.", "yes"),
        (RANDOMISED, "There is a need for a large, randomised trial.", None),
        ("Was it blinded?", "This open-label trial ran for a year.", "no"),
        ("Was the study double-blind?", "This single-blind trial ran for a year.", "no"),
        ("Was it placebo-controlled?", "In the absence of a placebo group, we cannot tell.", "no"),
        ("Was this a multicenter study?", "Children were recruited at 12 hospitals.", "yes"),
        ("Primary endpoint", "The primary end point was death, and the secondary one was cost.", "death"),
        ("What was the primary outcome?", "The primary outcome was not met.", None),
        ("What was the aim of the study?", "Gout hurts. OBJECTIVE: To compare two drugs.", "To compare two drugs."),
        ("Population", "Gout hurts. METHODS: We enrolled 9 men with gout.", "We enrolled 9 men with gout."),
        ("What was the intervention?", "They were randomised to receive aspirin or placebo.", "aspirin or placebo"),
        ("What dose was used?", "Urate was 9 mg/dL. We gave 1,200 mg daily or 5 mg/kg.", "1,200 mg daily; 5 mg/kg"),
        ("How long was the follow-up?", "Median follow-up was 7.8 years.", "7.8 years"),
        ("Follow-up", "We gave a bolus, followed by tablets for 8 weeks.", None),
        ("List the adverse events.", "Side effects were recorded. Side effects were mild.", "Side effects were mild."),
        ("What were the limitations?", "Functional limitations were common in our study.", None),
        ("Who funded the study?", "It works. (Funded by Acme; NCT01.)", "Acme"),
        ("What did the authors conclude?", "Pain fell. CONCLUSIONS: It works. FUNDING: None.", "It works."),
    ],
)
def test_what_a_paper_says_of_itself(question, text, answer):
    fact = rule_for(question).find(plain_sentences(Document("1", text)))
    assert (fact and fact.answer) == answer


@pytest.mark.parametrize(
    "question",
    [
        "How many patients died?",
        "What was the sample size of the placebo group?",
        "Which drug was tested?",
        "Is it safe?",
    ],
)
def test_a_question_that_asks_more_is_left_to_the_models(question):
    assert rule_for(question) is None
