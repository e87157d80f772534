import gzip
import json

from benchmarks.kamath.study import EDITIONS, Study, editions_before
from training.data_folder import split_after
from training.selectors.trecqa_tags import extraction_questions, tagged_sentences

TAGGED = """<QApairs id='7'>
<question>
Who	found	it	?
WP	VBD	PRP	.
SUB	ROOT	OBJ	P
2	0	2	2
-	-	-	-
</question>
<positive>
Ada	Byron	&	Co	did	in	1843
NNP	NNP	CC	NNP	VBD	IN	CD
A	A	A	A	A	A	A
1	1	1	1	0	1	1
PERSON-B	PERSON-I	-	ORGANIZATION-B	-	-	DATE-B
Ada	Byron	#	Co\t
1	2	#	4\t
</positive>
<negative>
Nobody
NN
ROOT
0
-
</negative>
</QApairs>
"""


def write_editions(folder, questions):
    (folder / "bioasq/golden").mkdir(parents=True)
    for edition in ("early", *(f"{number}b" for number in range(4, 10))):
        texts = questions.get(edition, [f"What is {edition}?"])
        records = [{"id": text, "body": text, "type": "factoid", "exact_answer": "x"} for text in texts]
        name = "early.json" if edition == "early" else f"golden/{edition.upper()}1_golden.json"
        (folder / "bioasq" / name).write_text(json.dumps({"questions": records}))


def test_a_question_that_a_later_edition_asks_again_is_not_learned_from(tmp_path):
    early = ["Which enzyme does aspirin inhibit?", "Which gene causes cystic fibrosis?"]
    write_editions(tmp_path, {"early": early, "6b": ["Aspirin inhibits which enzyme?"]})
    assert [each.text for each in Study(tmp_path, tmp_path, tmp_path).to_learn_from("early")] == early[1:]
    assert [editions_before(name)[-1:] for name in EDITIONS] == [(), ("early",), ("4b",), ("5b",)]


def test_every_training_edition_after_the_last_is_held_out(tmp_path):
    write_editions(tmp_path, {})
    earlier, later = split_after(tmp_path, "3b")
    assert [each.text for each in earlier] == ["What is early?"]
    assert [each.text for each in later] == [f"What is {number}b?" for number in range(4, 10)]


def test_finished_work_is_kept(tmp_path):
    results = iter(["first", "second"])
    assert [Study(tmp_path, tmp_path, tmp_path).result("name", results.__next__) for _ in range(2)] == ["first"] * 2


def test_tagged_trecqa_gives_entities_and_answers(tmp_path):
    (tmp_path / "trecqa/tagged").mkdir(parents=True)
    (tmp_path / "trecqa/tagged/dev.xml.gz").write_bytes(gzip.compress(TAGGED.encode()))
    sentence = tagged_sentences(tmp_path, "dev")["Ada Byron & Co did in 1843"]
    assert [sentence.text[start:end] for start, end in sentence.places_of("hum")] == ["Ada Byron", "Co"]
    (question,) = extraction_questions(tmp_path, "dev")
    assert (question.text, question.synonyms, len(question.passages)) == ("Who found it ?", ("Ada Byron", "Co"), 2)
    assert len(extraction_questions(tmp_path, "dev", only_right_sentences=True)[0].passages) == 1
