import json
import random

import numpy as np
import pytest
import torch
from fastapi.testclient import TestClient
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from app.api.application import create_app
from app.corpus.documents import Document
from app.errors import MedspanError
from app.evaluation.datasets import LabelledQuestion
from app.inference.bundle import Bundle
from app.inference.model import PairModel
from app.inference.pairs import PairEncoder
from app.inference.runners import padded_inputs
from app.service import Service
from app.settings import Settings
from app.synthesis.prompts import Cue, PromptEncoder
from app.synthesis.writers import NeuralWriter
from training.cli.main import cli
from training.recurrent.export import load_module
from training.recurrent.fastqa import FastQA
from training.recurrent.layers import BiLSTM, Embedding
from training.recurrent.lexicon import Lexicon
from training.recurrent.readers import mixed
from training.taggers.bilstm import Tagger
from training.taggers.examples import answers_by_sentence

# The pairings are random, so that only the text can tell an answer. The first of each list is never trained on.
_DRUGS = "imatinib aspirin heparin digoxin warfarin insulin quinine morphine codeine lithium atropine cocaine"
_TARGETS = "thrombin renin pepsin trypsin lipase amylase elastase kinase lactase urease catalase protease"
DRUGS, TARGETS = _DRUGS.split(), _TARGETS.split()
OTHER_WORDS = ["which", "enzyme", "does", "inhibit", "inhibits", "in", "adults", ".", "?"]


def fact(drug, target):
    return f"{drug.capitalize()} inhibits {target} in adults."


def asked(drug):
    return f"Which enzyme does {drug} inhibit?"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, generator = tmp_path_factory.mktemp("thaker"), random.Random(0)
    lines = (
        " ".join([word, *(f"{generator.gauss(centre, 0.5 if centre else 1):.3f}" for _ in range(12))])
        for words, centre in ((DRUGS, 1), (TARGETS, -1), (OTHER_WORDS, 0))
        for word in words
    )
    (folder / "vectors.txt").write_text("\n".join(lines))
    (folder / "everyday.txt").write_text("\n".join([*OTHER_WORDS, "renin"]))
    (folder / "articles.jsonl").write_text(
        "\n".join(json.dumps({"id": id_, "text": f"thrombin {id_}"}) for id_ in "ab")
    )
    for name, rivals in (("plain", 0), ("rivals", 1)):
        rows = []
        for number in range(64):
            facts = list(zip(*(generator.sample(each[1:], 1 + rivals) for each in (DRUGS, TARGETS)), strict=True))
            (drug, target), context = generator.choice(facts), " ".join(fact(*each) for each in facts)
            rows.append(json.dumps({"id": number, "question": asked(drug), "answer": target, "context": context}))
        (folder / f"{name}.jsonl").write_text("\n".join(rows))
    return folder


def train(folder, stage, data, out, *options, new=True):
    start = ["--vectors", folder / "vectors.txt", "--hidden", 16] if new else []
    words = [stage, folder / f"{data}.jsonl", "--out", folder / out, "--batch-size", 16, *start, *options]
    environment = {"MEDSPAN_CACHE_DIR": str(folder / "cache")}
    result = CliRunner().invoke(cli, list(map(str, words)), env=environment, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return Bundle.open(folder / out)


@pytest.fixture(scope="module")
def fastqa(folder):
    return train(
        folder, "reader", "rivals", "fastqa", "--architecture", "fastqa", "--epochs", 20, "--learning-rate", 0.02
    )


@pytest.fixture(scope="module")
def tagger(folder):
    lists = ["--articles", folder / "articles.jsonl", "--general-words", folder / "everyday.txt"]
    return train(
        folder, "tagger", "plain", "tagger", "--architecture", "bilstm", "--epochs", 6, "--learning-rate", 0.02, *lists
    )


@pytest.fixture(scope="module")
def generator(folder):
    return train(
        folder, "generator", "plain", "small", "--architecture", "BiLSTM", "--epochs", 15, "--learning-rate", 0.02
    )


@pytest.fixture(scope="module")
def lexicon(folder):
    return Lexicon.from_file(folder / "vectors.txt")


@pytest.fixture(scope="module")
def encoder(lexicon):
    return PairEncoder(lexicon.tokenizer_json, 384)


@pytest.fixture(scope="module")
def synthesis(folder, tagger, generator):
    chosen = Settings(data_dir=folder / "data", tagger=str(tagger.folder), generator=str(generator.folder))
    with Service(chosen) as service, TestClient(create_app(service)) as client:
        yield client


def test_fastqa_learns_and_answers_over_http(fastqa, tmp_path):
    passages = [{"id": "p", "text": f"🧬  {fact('heparin', 'renin')} {fact('imatinib', 'thrombin')}"}]
    with (
        Service(Settings(data_dir=tmp_path, reader=str(fastqa.folder))) as service,
        TestClient(create_app(service)) as client,
    ):
        for drug, target in (("heparin", "renin"), ("imatinib", "thrombin")):
            body = {"question": asked(drug), "passages": passages}
            best = client.post("/extract", json=body).json()["candidates"][0]
            assert passages[0]["text"][best["start"] : best["end"]] == target
            assert client.post("/answer", json=body | {"type": "factoid"}).json()["answers"][0]["text"] == target


def test_training_goes_on_from_a_bundle_through_pretraining_and_synthetic_batches(folder, fastqa):
    stages = ["--pretrain", folder / "rivals.jsonl", "--synthetic", folder / "plain.jsonl", "--epochs", 1]
    options = ["--architecture", "fastqa", "--base", fastqa.folder, "--learning-rate", 1e-4, *stages]
    later = train(folder, "reader", "rivals", "later", *options, new=False)
    before, after = (load_module(each, {"fastqa": FastQA})[0].projection.weight for each in (fastqa, later))
    assert 0 < (before - after).abs().max() < 0.01
    assert later.manifest.training_data[0] == "vectors.txt"
    assert mixed(list("abcdefg"), ["S"]) == list("abcSdefSg")


def test_a_wrong_start_is_refused(folder, tagger, fastqa):
    for options, cause in [
        (["--architecture", "fastqa"], "either --vectors"),
        (["--architecture", "fastqa", "--base", tagger.folder], "is a tagger, not a reader"),
        (["--architecture", "drqa", "--base", fastqa.folder], "not a drqa bundle"),
        (["--base", fastqa.folder], "--architecture fastqa"),
        (["--architecture", "gru"], "must be transformer or"),
        (["--architecture", "fastqa", "--members", 2], "--members applies only"),
    ]:
        with pytest.raises(MedspanError, match=cause):
            train(folder, "reader", "plain", "never", *options, new=False)
    with pytest.raises(MedspanError, match="is a tagger, not a generator"):
        train(folder, "generator", "plain", "never", "--architecture", "bilstm", "--base", tagger.folder, new=False)


def test_articles_that_cannot_be_read_are_not_passed_over(folder):
    (folder / "broken.jsonl").write_text("{")
    with pytest.raises(MedspanError, match="--articles"):
        train(
            folder,
            "tagger",
            "plain",
            "never",
            "--architecture",
            "bilstm",
            "--articles",
            folder / "broken.jsonl",
            "--general-words",
            folder / "everyday.txt",
        )


def test_a_short_sentence_that_nobody_asked_about_is_a_negative():
    snippet = Document("s", fact("heparin", "renin"), metadata={"pmid": "1"})
    question = LabelledQuestion("q", asked("heparin"), "factoid", (snippet,), (("renin",),))
    sentences = answers_by_sentence([question], [Document("1", f"{snippet.text} No patient was lost to care.")])
    assert sentences == {snippet.text: [(17, 22)], "No patient was lost to care.": []}


@pytest.mark.parametrize("name", ["fastqa", "tagger"])
def test_the_served_graph_matches_torch_in_a_padded_batch(name, request):
    bundle = request.getfixturevalue(name)
    served, (module, _) = PairModel(bundle, Settings()), load_module(bundle, {"fastqa": FastQA, "bilstm": Tagger})
    pairs = [("", "a"), (asked("aspirin") * 9, "renin"), ("renin?", fact("digoxin", "zzz") * 40)]
    rows = [served.encoder.windows(question, [text])[0][0].row for question, text in pairs]
    with torch.no_grad():
        expected = module(**{name: torch.from_numpy(ids) for name, ids in padded_inputs(rows).items()})
    for index, outputs in enumerate(served.run(rows)):
        for ours, theirs in zip(outputs, expected, strict=True):
            assert np.allclose(ours, theirs[index, : len(ours)], atol=1e-3)


@pytest.mark.parametrize(("pruning", "answers"), [("binary", {"thrombin", "renin"}), ("biomedical", {"thrombin"})])
def test_the_tagger_and_the_generator_write_pairs_over_http(synthesis, pruning, answers):
    questions = {"thrombin": asked("imatinib"), "renin": asked("heparin")}
    passages = [{"id": "a", "text": fact("imatinib", "thrombin")}, {"id": "b", "text": fact("heparin", "renin")}]
    reply = synthesis.post("/generate-qa", json={"passages": passages, "generator": "small", "pruning": pruning}).json()
    assert {(pair["question"], pair["answer"]) for pair in reply["pairs"]} == {
        (questions[each], each) for each in answers
    }


def test_a_request_cannot_name_the_generator_by_its_path(synthesis, generator):
    reply = synthesis.post("/generate-qa", json={"passages": [], "generator": str(generator.folder)})
    assert reply.status_code == 422


def test_the_generator_copies_a_word_with_its_capitals_whatever_shares_its_batch(generator):
    assert generator.manifest.scores["max_logit_difference_from_torch"] < 1e-3
    writer = NeuralWriter(generator, Settings())
    cue, longer = Cue("IMATINIB inhibits ", "thrombin", " in adults."), Cue("In adults " * 30, "renin", ".")
    assert writer.write([cue]) == writer.write([longer, cue])[1:] == [asked("IMATINIB")]


@pytest.mark.parametrize("question", ["What does IL-1β do to mRNA (at 2.5%)?", "Is 柴胡 dose-dependent in Crohn's?"])
def test_a_question_comes_back_from_its_tokens_as_it_was_written(generator, question):
    prompts = PromptEncoder(generator.file("tokenizer.json").read_text("utf-8"), generator.manifest.config)
    prompt = prompts.prompt(Cue("The IL-1β and 柴胡 of Crohn's lower ", "mRNA", ". What at all?"))
    assert prompts.question(prompts.question_ids(question, prompt)[:-1], prompt) == question


def test_unknown_words_match_only_as_whole_words(lexicon, encoder):
    ((window,),) = encoder.windows("Idarucizumab SLC12A3 🧬", ["idarucizumab idarucizumab2 SLC13A2 rituximab 🧪"])
    keys = Embedding(lexicon.table).word_keys(torch.tensor([window.row.token_ids]))[0].tolist()
    matching = [
        end
        for (_, end), key in zip(window.offsets, keys[window.first :], strict=False)
        if key in keys[1 : window.first - 1]
    ]
    assert len(matching) > 1
    assert max(matching) == len("idarucizumab")


@settings(max_examples=60)
@given(st.text("aZ9 \n-.'(βİß🧬柴\u0301\u00a0", max_size=30))
def test_tokens_cover_the_text_exactly(encoder, text):
    offsets = [pair for window in encoder.windows("q", [text])[0] for pair in window.offsets.tolist()]
    covered = sorted({at for start, end in offsets for at in range(start, end)})
    assert covered == [at for at, character in enumerate(text) if not character.isspace()]


def test_padding_changes_nothing_in_a_bilstm():
    ours, values = BiLSTM(3, 4), torch.randn(2, 6, 3)
    reference = torch.nn.LSTM(3, 4, batch_first=True, bidirectional=True)
    backwards = {f"{name}_reverse": tensor for name, tensor in ours.backwards.state_dict().items()}
    reference.load_state_dict(ours.forwards.state_dict() | backwards)
    padded = ours(values, torch.arange(6) < torch.tensor([[6], [2]]))
    assert torch.allclose(padded[1, :2], reference(values[1:, :2])[0][0], atol=1e-5)
