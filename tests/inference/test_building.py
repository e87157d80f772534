import json
import os
import shutil
import subprocess
import sys

import pytest

from app.cli import models
from app.errors import MedspanError
from app.inference.bundle import MANIFEST_FILE, Bundle
from app.inference.cache import built_path, ensure_built
from app.inference.catalogue import active_bundle, find_bundle, shipped_bundles
from app.inference.devices import choose_device
from app.inference.model import PairModel
from app.inference.runners import Row
from app.settings import Settings
from app.synthesis.round_trip import SCEPTIC

MEDSPAN = [sys.executable, "-c", "from app.cli.main import main; main()"]


def test_an_interrupted_build_started_twice_more_builds_once_and_then_needs_no_hub(tmp_path):
    bundle = find_bundle("tinyroberta-squad2")
    for precision in ("int8", "int7"):
        left_over = built_path(bundle, precision, tmp_path).with_suffix(".partial")
        left_over.mkdir(parents=True)
        for folder in (left_over, left_over.parent):
            (folder / left_over.with_suffix(".weights").name).write_bytes(b"half a model")
    environment = {**os.environ, "MEDSPAN_CACHE_DIR": str(tmp_path)}
    pull = [*MEDSPAN, "models", "pull", bundle.name]
    builders = [subprocess.Popen(pull, env=environment, stderr=subprocess.PIPE, text=True) for _ in range(2)]
    assert sum("Building" in builder.communicate()[1] for builder in builders) == 1
    assert [builder.returncode for builder in builders] == [0, 0]

    offline = {**environment, "HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "empty")}
    assert subprocess.run(pull, env=offline).returncode == 0
    unbuilt = subprocess.run(pull, env={**offline, "MEDSPAN_PRECISION": "fp32"}, capture_output=True, text=True)
    assert unbuilt.returncode == 1 and "Could not download deepset/tinyroberta-squad2" in unbuilt.stderr


@pytest.mark.parametrize("bundle", shipped_bundles(), ids=lambda bundle: bundle.name)
def test_a_shipped_bundle_is_whole_and_has_a_card(bundle):
    assert all(bundle.file(name).is_file() for name in bundle.manifest.checksums)
    assert "medspan-train" in (bundle.folder / "README.md").read_text("utf-8")


def test_a_damaged_or_newer_bundle_is_refused(tmp_path):
    folder = shutil.copytree(find_bundle("tinyroberta-squad2").folder, tmp_path / "copy")
    (folder / "model.onnx").write_bytes(b"")
    with pytest.raises(MedspanError, match="missing or damaged"):
        ensure_built(Bundle.open(folder), "int8", tmp_path)
    (folder / MANIFEST_FILE).write_text(json.dumps({"format_version": 99}))
    with pytest.raises(MedspanError, match="upgrade medspan"):
        Bundle.open(folder)


@pytest.mark.parametrize(
    ("name", "cause"), [("deepset/other", "medspan-train export"), ("mesh-hgnc", "terminology bundle")]
)
def test_a_wrong_reader_setting_names_the_cause(name, cause):
    with pytest.raises(MedspanError, match=cause):
        active_bundle("reader", Settings(reader=name))


def test_a_plain_pull_builds_the_reader_that_checks_generated_pairs(monkeypatch):
    built = []
    monkeypatch.setattr("app.inference.cache.ensure_built", lambda bundle, *_: built.append(bundle.name))
    models.pull()
    assert {"tinyroberta-bioasq", "flan-t5-questions", SCEPTIC} <= set(built)


def test_weights_that_are_cut_short_are_refused_not_mapped(tmp_path):
    bundle, settings = find_bundle("cross-encoder-selector"), Settings(cache_dir=tmp_path)
    built = ensure_built(bundle, choose_device("cpu", "auto").precision, tmp_path)
    os.truncate(built.with_suffix(".weights"), 100_000)
    with pytest.raises(MedspanError, match=f"Deleting {built}"):
        PairModel(bundle, settings)
    built.unlink()
    assert PairModel(bundle, settings).run([Row([101, 102], [0, 0])])


@pytest.mark.parametrize("lost", [".onnx", ".weights"])
def test_a_model_that_lost_either_file_is_built_again(tmp_path, monkeypatch, lost):
    bundle, settings = find_bundle("answer-tagger"), Settings(cache_dir=tmp_path)
    built = ensure_built(bundle, choose_device("cpu", "auto").precision, tmp_path)
    built.with_suffix(lost).unlink()
    monkeypatch.chdir(built.parent)
    assert PairModel(bundle, settings).run([Row([101, 102], [0, 0])])
