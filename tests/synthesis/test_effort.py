from dataclasses import replace
from types import SimpleNamespace

from app.corpus.documents import Document
from app.synthesis.files import rows_of
from app.synthesis.records import Options


def with_judge(demo_service, judge):
    return replace(demo_service.synthesisers.get("rules"), judge=judge)


def test_no_more_is_read_than_could_be_kept(demo_service, passages):
    read = []
    synthesiser = with_judge(demo_service, lambda draft, _: read.append(draft) or 1.0)
    assert len(synthesiser.harvest(passages[1], Options(2)).pairs) == len(read) == 2


def test_near_duplicates_that_are_read_together_give_one_pair(demo_service):
    text = "Ramipril prevents migraine in young women with asthma. Atenolol prevents migraine in women with asthma."
    harvest = with_judge(demo_service, lambda *_: 1.0).harvest(Document("d", text), Options(10))
    assert sum(pair.question.startswith("Which drug") for pair in harvest.pairs) == 1
    assert harvest.dropped["duplicate"] >= 1


def test_two_questions_with_one_answer_have_different_ids(demo_service):
    document = Document("d", "Imatinib inhibits BCR-ABL kinase and is used to treat chronic myeloid leukemia.")
    rows = rows_of(with_judge(demo_service, lambda *_: 1.0).harvest(document, Options(10)))
    assert len({row["id"] for row in rows}) == len(rows) > len({(row["start"], row["end"]) for row in rows})


def test_a_question_is_screened_against_its_own_section_however_many_abbreviations_there_are(demo_service):
    text = " ".join(f"Alpha beta{number} gamma (AB{number}G) is here." for number in range(600))
    sources = []
    screen = SimpleNamespace(fault=lambda question, answer, source: sources.append(source) or "vague")
    synthesiser = replace(demo_service.synthesisers.get("rules"), screen=screen)
    synthesiser.harvest(Document("d", f"{text} AB7G inhibits thrombin."), Options())
    assert "Alpha beta7 gamma" in sources[-1] and max(map(len, sources)) < 3000


def test_the_generator_is_spared_answers_that_no_question_would_redeem(demo_service):
    editor, cues = demo_service.synthesisers.get("rules").drafter, []
    writer = SimpleNamespace(write=lambda batch, closely: cues.extend(batch) or ["Why?"] * len(batch))
    text = "Egis is developing deramciclane as a treatment for epilepsy. The leaflet was popular with most patients."
    synthesiser = replace(demo_service.synthesisers.get("rules"), drafter=replace(editor, writer=writer))
    synthesiser.harvest(Document("d", text), Options())
    answers = " ".join(cue.answer for cue in cues)
    assert "deramciclane" in answers and "patients" not in answers
