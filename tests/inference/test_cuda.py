from concurrent.futures import ThreadPoolExecutor

import pytest

from app.answering.pipeline import Answerer
from app.corpus.documents import Document
from app.inference.devices import choose_device
from app.inference.sessions import CUDA
from app.settings import Settings

pytestmark = pytest.mark.skipif(choose_device("auto", "auto").provider != CUDA, reason="needs an NVIDIA GPU")

QUESTION = "Which enzyme does metformin activate?"
PASSAGES = [Document("a", "Metformin activates AMPK."), Document("b", "Metformin is taken with meals, twice a day.")]


@pytest.fixture(scope="module")
def on_gpu():
    return Answerer(Settings(device="auto"))


def test_a_gpu_is_chosen_automatically_at_half_precision(on_gpu):
    assert (on_gpu.models["reader"].provider, on_gpu.models["reader"].precision) == (CUDA, "fp16")


def test_the_gpu_agrees_with_the_cpu(on_gpu):
    expected = Answerer(Settings(device="cpu", precision="fp32")).answer(QUESTION, PASSAGES, 1, 0).answers[0]
    found = on_gpu.answer(QUESTION, PASSAGES, 1, 0).answers[0]
    assert (found.text, found.score) == ("AMPK", pytest.approx(expected.score, abs=0.01))


def test_the_judge_runs_on_the_gpu_and_agrees_with_the_cpu(on_gpu):
    asked = ("Does metformin activate AMPK?", PASSAGES, 1, 0, "yesno")
    expected = Answerer(Settings(device="cpu", precision="fp32")).answer(*asked).answers[0]
    found = on_gpu.answer(*asked).answers[0]
    assert (found.text, found.score) == ("yes", pytest.approx(expected.score, abs=0.01))
    assert (on_gpu.models["judge"].provider, on_gpu.models["judge"].precision) == (CUDA, "fp32")


def test_batch_mates_move_no_score_by_more_than_a_hundredth(on_gpu):
    alone = on_gpu.answer(QUESTION, PASSAGES, 3, 0).answers
    others = [[Document("c", "Aspirin inhibits cyclooxygenase, " * (1 + 3 * n))] for n in range(32)]
    with ThreadPoolExecutor(33) as pool:
        results = list(
            pool.map(lambda given: on_gpu.answer(QUESTION, given, 3, 0), [*others[:16], PASSAGES, *others[16:]])
        )
    assert [(each.text, each.score) for each in results[16].answers] == [
        (each.text, pytest.approx(each.score, abs=0.01)) for each in alone
    ]
