"""The GPU's runner, on a real fp32 session on the CPU."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.answering.pipeline import Answerer
from app.errors import TimedOut
from app.inference import model
from app.inference.batching import GpuRunner, like_lengths
from app.inference.cache import ensure_built
from app.inference.catalogue import find_bundle
from app.inference.runners import CpuRunner, Row
from app.inference.sessions import open_session
from app.inference.urgency import Work, current_work
from app.settings import Settings
from tests.api.conftest import wait_until


def row(length, token=1000):
    return Row(list(range(token, token + length)), [0] * length)


@pytest.fixture(scope="module")
def session():
    return open_session(ensure_built(find_bundle("answer-tagger"), "fp32", Settings().cache_dir))


class Held:
    """A runner whose first batch waits, so that the requests sent meanwhile all find it busy."""

    def __init__(self, session, budget):
        self.session, self.batches, self._go = session, [], threading.Event()
        self._runner, self._pool = GpuRunner(self, budget), ThreadPoolExecutor(8)
        self._pool.submit(self._runner.run, [row(1)])
        wait_until(lambda: self.batches)

    def run(self, names, inputs):
        self.batches.append(inputs["attention_mask"].sum(axis=1).tolist())
        self._go.wait()
        return self.session.run(names, inputs)

    def send(self, rows, work=None):
        before = len(self._runner._waiting)
        result = self._pool.submit(lambda: current_work.set(work) and self._runner.run(rows))
        wait_until(lambda: len(self._runner._waiting) > before)
        return result

    def finish(self):
        self._go.set()
        self._pool.shutdown()
        return self.batches[1:]


def test_waiting_requests_share_a_batch_and_get_what_they_would_alone(session):
    held, requests = Held(session, 100), [[row(5), row(9, 2000)], [row(7, 3000)], [row(3, 4000), row(8, 5000)]]
    results = [held.send(rows) for rows in requests]
    assert held.finish() == [[9, 8, 7, 5, 3]]
    for rows, result in zip(requests, results, strict=True):
        for (shared,), (alone,) in zip(result.result(), CpuRunner(session).run(rows), strict=True):
            np.testing.assert_allclose(shared[: len(alone)], alone, atol=1e-4)


def test_a_question_goes_before_bulk_work_that_came_first(session):
    held = Held(session, 20)
    bulk = held.send([row(10)] * 4, Work(is_bulk=True))
    held.send([row(4)])
    assert held.finish() == [[4], [10, 10], [10, 10]] and len(bulk.result()) == 4


def test_work_abandoned_while_it_waits_is_not_run(session):
    held, work = Held(session, 100), Work()
    abandoned, wanted = held.send([row(6)], work), held.send([row(4)])
    work.is_abandoned = True
    assert held.finish() == [[4]] and isinstance(abandoned.exception(), TimedOut) and wanted.result()


def test_a_request_that_fails_spares_its_batch_mates(session):
    held = Held(session, 100)
    results = [held.send([row(4, token)]) for token in (1000, 10**8, 2000, 3000)]
    held.finish()
    assert [each.exception() is None for each in results] == [True, False, True, True]


def test_no_rows_give_no_outputs(session):
    assert GpuRunner(session).run([]) == []


@given(st.lists(st.integers(1, 512), max_size=60), st.integers(1, 8192))
def test_every_row_is_in_one_batch_that_fits_the_budget(lengths, budget):
    groups = list(like_lengths([row(length) for length in lengths], budget))
    assert sorted(index for group in groups for index in group) == list(range(len(lengths)))
    assert all(len(group) == 1 or len(group) * max(lengths[index] for index in group) <= budget for group in groups)


def test_short_rows_are_not_padded_to_one_long_row():
    assert [len(group) for group in like_lengths([row(30)] * 100 + [row(384)], 8192)] == [1, 100]


def test_shared_batches_change_no_answer(monkeypatch, demo_service):
    monkeypatch.setattr(model, "CpuRunner", GpuRunner)
    answerer, documents = Answerer(Settings(precision="fp32")), list(demo_service.library.documents("demo"))
    questions = ["Which enzyme does metformin activate?", "List the drugs for tuberculosis.", "What is Lyme disease?"]

    def answer(question):
        return {each.text: each.score for each in answerer.answer(question, documents, 3, 0).answers}

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(answer, questions)) == [pytest.approx(answer(each), abs=1e-3) for each in questions]
