from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from app.corpus.documents import Document
from app.corpus.library import Library
from app.evaluation.datasets import LabelledQuestion
from app.inference.bundle import Bundle
from app.inference.catalogue import active_bundle
from app.settings import Settings
from training.adaptation.command import Adaptation
from training.adaptation.fitting import interleaved
from training.adaptation.judging import Comparison
from training.adaptation.splitting import apart_from, split_labelled, split_synthetic
from training.cli.adapt import report
from training.cli.main import cli

DRUGS = "imatinib dasatinib erlotinib gefitinib lapatinib crizotinib ruxolitinib ibrutinib vemurafenib trametinib"
TARGETS = "ABL1 SRC EGFR ERBB1 ERBB2 ALK JAK2 BTK BRAF MEK1"


def test_real_and_synthetic_batches_are_spread_through_each_other():
    assert "".join(interleaved("ssssss", "RR")) == "ssRsssRs"
    assert interleaved("ab", "") == ["a", "b"]


@given(st.lists(st.tuples(st.integers(0, 30), st.sampled_from(["What blocks", "WHAT BLOCKS"]), st.integers(0, 9))))
def test_nothing_held_out_is_trained_on(rows):
    questions = [
        LabelledQuestion("", f"{opening} CD{number}?", "factoid", (Document(str(source), ""),))
        for number, opening, source in rows
    ]
    real, synthetic = split_labelled(questions, 400), split_synthetic(questions, 400)
    texts = [{each.text.lower() for each in part} for part in vars(real).values()]
    assert sum(map(len, texts)) == len(set().union(*texts)) == len({each.text.lower() for each in questions})
    trained, judged = ({each.passages[0].id for each in part} for part in (synthetic.training, synthetic.judging))
    assert trained.isdisjoint(judged) and len(synthetic.training + synthetic.judging) == len(questions)


@pytest.mark.parametrize(("count", "sizes"), [(44, [33, 0, 11]), (80, [40, 20, 20])])
def test_questions_too_few_to_calibrate_on_are_trained_on(count, sizes):
    questions = [LabelledQuestion("", f"What blocks CD{number}?", "factoid", ()) for number in range(count)]
    assert list(map(len, vars(split_labelled(questions, 400)).values())) == sizes


def test_a_synthetic_rewording_of_a_held_out_question_is_not_trained_on():
    held, *written = (
        LabelledQuestion("", text, "factoid", (), ((answer,),))
        for text, answer in [
            ("Which drug reverses the anticoagulant effect of dabigatran?", "Idarucizumab"),
            ("What reverses dabigatran?", "idarucizumab"),
            ("Which antibody fragment is cleared by the kidney?", "idarucizumab"),
            ("Which drug reverses the anticoagulant effect of heparin?", "protamine"),
        ]
    )
    assert apart_from([held], written) == written[1:]


@pytest.mark.parametrize(
    ("mrr", "f1", "recommended"),
    [([1] * 30, [1] * 30, True), ([1, 0.5, 0] * 9 + [1] * 3, [0.5] * 30, False), ([1] * 30, [0.4] * 30, False)],
)
def test_a_new_reader_is_recommended_only_if_it_is_surely_better(mrr, f1, recommended):
    old = active_bundle("reader", Settings())
    comparison = Comparison({"mrr": [0.5] * 30, "f1": [0.5] * 30}, {"mrr": mrr, "f1": f1})
    result = Adaptation([replace(old, folder=Path("/my readers/new"))], [old], None, 9, 9, True, comparison)
    text = "\n".join(report(result))
    assert ("medspan models use '/my readers/new'" in text) == (f"models use {old.name}" in text) == recommended
    assert ("Not recommended" in text) != recommended


def test_adapt_writes_a_reader_resumes_and_owns_up_to_synthetic_evidence(tmp_path, monkeypatch):
    monkeypatch.setenv("MEDSPAN_DATA_DIR", str(tmp_path))
    texts = [
        f"The kinase {target} is inhibited by {drug}. {drug.title()} is cleared by the liver."
        for drug, target in zip(DRUGS.split(), TARGETS.split(), strict=True)
    ]
    with closing(Library(Settings())) as library:
        library.upsert("drugs", [Document(str(number), text) for number, text in enumerate(texts)])
    command = ["adapt", "--generator", "cloze", "--out", str(tmp_path / "out")]
    first = CliRunner().invoke(cli, command, catch_exceptions=False).stdout
    bundle, old = Bundle.open(tmp_path / "out/adapted-reader"), active_bundle("reader", Settings())
    assert "only synthetic data to judge by" in first and "not calibrated" in first
    assert bundle.manifest.base == old.manifest.base and bundle.fingerprint != old.fingerprint

    monkeypatch.setattr("training.adaptation.fitting.reader_loss", None)  # nothing may be trained twice
    assert CliRunner().invoke(cli, command, catch_exceptions=False).stdout == first
    assert Bundle.open(bundle.folder).fingerprint == bundle.fingerprint
