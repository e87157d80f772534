import gzip
import json
import zipfile

import numpy as np
import pytest
from gensim.models import KeyedVectors
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from app.corpus.documents import Document
from app.errors import MedspanError
from app.service import Service
from app.settings import Settings
from training.cli.main import cli
from training.embeddings.files import Vectors, read_vectors, write_vectors
from training.embeddings.neighbours import nearest
from training.embeddings.projection import join
from training.embeddings.soft_impute import soft_impute

WORDS = ["the", "2", "tnf-α"]
MATRIX = np.array([[0.5, -1, 2], [1e-3, 0, 3], [4, 5, -6]], np.float32)
GLOVE = "the 0.5 -1 2\n2 1e-3 0 3\ntnf-α 4 5 -6\n".encode()


def binary(words, matrix, ending=b"\n"):
    rows = (word.encode() + b" " + row.tobytes() + ending for word, row in zip(words, matrix, strict=True))
    return b"%d %d\n" % matrix.shape + b"".join(rows)


def read(tmp_path, content):
    (tmp_path / "vectors").write_bytes(content)
    return read_vectors(tmp_path / "vectors")


def train(*arguments):
    return CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False).output


@pytest.mark.parametrize(
    "content",
    [
        GLOVE,
        b"3 3\n" + GLOVE.replace(b"\n", b" \n"),
        b"\xef\xbb\xbf3 3\r\n\r\n" + GLOVE.replace(b"\n", b"\r\n\r\n"),
        b"\n" + GLOVE.replace(b" ", b"\t").rstrip(),
        GLOVE + b"the 9 9 9\n  1 1 1\n",
        gzip.compress(GLOVE),
        binary(WORDS, MATRIX),
        gzip.compress(binary(WORDS, MATRIX, ending=b"")),
    ],
    ids=["glove", "header", "windows", "tabs", "repeated and blank words", "gzip", "binary", "unbroken binary"],
)
def test_every_form_gives_the_same_vectors(tmp_path, content):
    vectors = read(tmp_path, content)
    assert vectors.words == WORDS
    assert np.array_equal(vectors.matrix, MATRIX)


def test_odd_words_keep_their_vectors(tmp_path):
    vectors = read(tmp_path, b"a 1 1\n. . . 2 2\ncaf\xe9 3 3\n\xc2\xa0 4 4\n")
    assert vectors.words == ["a", "._._.", "caf\ufffd", "\xa0"]
    assert vectors.matrix[:, 0].tolist() == [1, 2, 3, 4]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "no vector"),
        (GLOVE + b"short 1 2\n", "line 4"),
        (GLOVE + b"long 1 2 3 4\n", "line 4"),
        (b"3 2\n" + GLOVE, "line 2"),
        (b"1 2\na 0,50 0,25\n", "line 2"),
        (GLOVE + b"bad 1 nan 3\n", "'bad'"),
        (b"just\nwords\n", "line 1"),
        (GLOVE.decode().encode("utf-16"), "UTF-8"),
        (binary(WORDS, MATRIX)[:-6], "ends after 2"),
        (binary(WORDS, MATRIX).replace(b"3 3", b"2 3"), "more than the 2"),
        (gzip.compress(GLOVE)[:-9], "ended"),
    ],
)
def test_a_damaged_file_is_refused_with_its_cause(tmp_path, content, cause):
    with pytest.raises(MedspanError, match=cause):
        read(tmp_path, content)


def test_a_zip_is_refused_with_what_to_do(tmp_path):
    with zipfile.ZipFile(tmp_path / "glove.zip", "w") as archive:
        archive.writestr("glove.txt", GLOVE)
    with pytest.raises(MedspanError, match="Unpack"):
        read_vectors(tmp_path / "glove.zip")


@settings(max_examples=25)
@given(st.integers(0, 1000), st.integers(2, 40), st.booleans())
def test_files_pass_between_gensim_and_us(tmp_path_factory, seed, size, as_binary):
    folder, matrix = tmp_path_factory.mktemp("v"), np.random.default_rng(seed).standard_normal((3, size), np.float32)
    write_vectors(Vectors(WORDS, matrix), folder / "ours.txt.gz")
    KeyedVectors.load_word2vec_format(folder / "ours.txt.gz").save_word2vec_format(folder / "theirs", binary=as_binary)
    assert np.allclose(read_vectors(folder / "theirs").matrix, matrix, atol=1e-3)


def related(words, sizes, rank=4):
    generator = np.random.default_rng(0)
    meanings = generator.standard_normal((words, rank))
    blocks = [meanings @ generator.standard_normal((rank, size)) for size in sizes]
    return [(each + 0.05 * generator.standard_normal(each.shape)).astype(np.float32) for each in blocks]


def test_soft_impute_recovers_blocks_as_the_textbook_algorithm_does():
    truth, rows = np.hstack(related(300, (10, 6))), np.arange(300)
    known = np.hstack([np.tile(rows[:, None] >= 60, 10), np.tile(rows[:, None] < 200, 6)])
    completion = soft_impute(np.where(known, truth, np.nan), 10, known[:, 0], known[:, -1], 4)
    ours = completion.vectors @ completion.axes.T
    assert np.square(ours - truth)[~known].sum() < 0.3 * np.square(truth)[~known].sum()
    estimate = np.zeros_like(truth)
    for _ in range(1500):
        left, singular, right = np.linalg.svd(np.where(known, truth, estimate), full_matrices=False)
        estimate = left * (singular - singular[4]).clip(0) @ right
    assert np.square(ours - estimate)[~known].sum() < 0.01 * np.square(truth)[~known].sum()


@pytest.mark.parametrize("rank", [1, 4, 12, 16])
@pytest.mark.parametrize("shared", [1, 100])
def test_no_rank_and_no_scarcity_of_shared_words_makes_a_block_blow_up(rank, shared):
    truth, rows = np.hstack(related(200, (10, 6))), np.arange(200)
    completion = soft_impute(truth, 10, rows >= 50, rows < 50 + shared, rank)
    assert np.linalg.norm(completion.vectors) < 1.5 * np.linalg.norm(truth)


def test_a_cased_file_shares_the_vectors_of_an_uncased_one():
    joined = join(
        Vectors(["brca1", "the"], np.eye(2, dtype=np.float32)), Vectors(["BRCA1"], np.ones((1, 3), np.float32))
    )
    row = joined.vectors.rows["BRCA1"]
    assert joined.in_general[row] and joined.in_domain[row]


@pytest.fixture
def files(tmp_path):
    """`onlydomain` means what `onlygeneral` does, and neither file has both."""
    general, domain = related(200, (10, 6))
    shared = [f"word{number}" for number in range(199)]
    write_vectors(Vectors([*shared, "onlygeneral"], general), tmp_path / "general.txt")
    (tmp_path / "domain.bin").write_bytes(binary([*shared, "onlydomain"], domain * 50))
    return "embeddings", "--general", tmp_path / "general.txt", "--domain", tmp_path / "domain.bin", "--out"


def test_the_command_brings_the_two_vocabularies_together(files, tmp_path):
    report = train(*files, tmp_path / "new/out.txt", "--rank", 4, "--neighbours", "onlydomain", "--neighbours", "zzz")
    projected = read_vectors(tmp_path / "new/out.txt")
    assert projected.matrix.shape == (201, 4)
    neighbours = nearest(projected, "onlydomain")
    assert "onlygeneral" in neighbours
    assert f"projected    {', '.join(neighbours)}" in report
    assert report.count("onlygeneral") == 1


def test_the_command_refuses_what_cannot_work(files, tmp_path):
    with pytest.raises(MedspanError, match="16 at most"):
        train(*files, tmp_path / "out.txt", "--rank", 250)
    with pytest.raises(MedspanError, match="one of the inputs"):
        train(*files, tmp_path / "general.txt")
    (tmp_path / "domain.bin").write_bytes(GLOVE)
    with pytest.raises(MedspanError, match="no word in common"):
        train(*files, tmp_path / "out.txt")
    assert not (tmp_path / "out.txt").exists()


def test_word2vec_learns_the_same_from_a_collection_as_from_its_file(tmp_path, monkeypatch):
    generator = np.random.default_rng(0)
    topics = [[f"{stem}-{number}" for number in range(6)] for stem in ("IL", "HLA")]
    texts = {f"{number:03}": " ".join(generator.choice(topics[number % 2], 400)) for number in range(100)}
    (tmp_path / "texts.jsonl").write_text(
        "\n".join(json.dumps({"id": id_, "text": text}) for id_, text in texts.items())
    )
    monkeypatch.setenv("MEDSPAN_DATA_DIR", str(tmp_path / "data"))
    with Service(Settings()) as service:
        service.library.upsert("default", [Document(*each) for each in texts.items()])
    train("word2vec", "--out", tmp_path / "stored.txt", "--dimensions", 8)
    train("word2vec", tmp_path / "texts.jsonl", "--out", tmp_path / "file.txt", "--dimensions", 8)
    assert (tmp_path / "stored.txt").read_text() == (tmp_path / "file.txt").read_text()
    assert all(word.startswith("il-") for word in nearest(read_vectors(tmp_path / "file.txt"), "il-1"))
    with pytest.raises(MedspanError, match="--min-count"):
        train("word2vec", "--out", tmp_path / "none.txt", "--min-count", 10**6)
