"""The check of a GPU: it agrees with the CPU, and answers ten times as many questions as transformers does on it."""

from collections.abc import Sequence
from functools import partial
from itertools import islice
from typing import get_args

from app.answering.records import Kind
from app.corpus.documents import Document
from app.corpus.formats import read_sources
from app.errors import Unavailable
from app.evaluation.datasets import LabelledQuestion
from app.evaluation.splits import read_split
from app.inference.catalogue import active_bundle
from app.inference.cores import usable_cores
from app.inference.devices import choose_device
from app.inference.sessions import CUDA
from app.settings import Settings
from app.synthesis.prompts import Cue
from app.synthesis.writers import NeuralWriter
from benchmarks.gpu.agreement import Statement, agreement, statement
from benchmarks.gpu.speed import Speed, replies, timed
from benchmarks.gpu.verdict import verdict
from benchmarks.load import request
from benchmarks.server import Server, answer_body, medspan, serve
from benchmarks.suite import Run, Skipped

_REFERENCE = {"device": "cpu", "precision": "fp32"}
_ON_THE_DEVICE = ("reader", "judge", "tagger", "generator")
_ABSTRACTS = 60
_CUES_AT_ONCE = 8
_CLIENTS = 32
_CLIENTS_A_PROCESS = 16
_MOST_PROCESSES = 16

Requests = dict[str, list[bytes]]


def run(run: Run) -> str:
    settings = Settings()
    provider, hardware = _device(run, settings)
    questions = {kind: read_split(run.data, run.split, kind)[: run.limit] for kind in get_args(Kind)}
    factoids, requests = questions["factoid"], _requests(run, questions)
    for each in (_REFERENCE, {}):
        medspan(run.scratch, "models", "pull", **each)
    with serve(run.scratch, **_REFERENCE) as server:
        expected = _statements(server, requests, min(usable_cores(), _CLIENTS))
    agreements, speeds, seconds = [], {}, 1 if run.limit else 15

    # One process, because there the most requests share a batch.
    with serve(run.scratch) as server:
        for load, clients in (("alone", 1), (f"among {_CLIENTS} requests", _CLIENTS)):
            found = _statements(server, requests, clients)
            agreements += [agreement(kind, load, expected[kind], found[kind]) for kind in requests]
        _check_providers(server, provider)
    written = (_written(factoids, each) for each in (Settings(**_REFERENCE), settings))
    agreements.append(agreement("generator", "called directly", *written))

    # A core is left for the clients.
    most = settings.processes if "processes" in settings.model_fields_set else min(usable_cores() - 1, _MOST_PROCESSES)
    for processes in sorted({1, max(most, 1)}):
        with serve(run.scratch, processes=str(processes)) as server:
            ask = partial(replies, server, requests["factoid"], _CLIENTS_A_PROCESS * processes)
            speed = timed(ask, processes, seconds)
        option = f"`--processes {processes}`"
        agreements.append(agreement("factoid", option, expected["factoid"], list(map(statement, speed.results))))
        ranked = [[answer["text"] for answer in reply["answers"]] for reply in speed.results]
        speeds[f"medspan, {option}"] = Speed(speed.per_second, speed.gpu_busy, ranked)
    baseline = _baseline(run, settings, "cuda" if provider == CUDA else "cpu", factoids, seconds)
    return verdict(hardware, agreements, speeds, baseline, factoids)


def _device(run: Run, settings: Settings) -> tuple[str, str]:
    """Its provider and its name."""
    provider = choose_device(settings.device, settings.precision).provider
    if settings.device == "cpu" and run.limit:
        return provider, "the CPU, as a rehearsal"
    if provider != CUDA:
        raise Skipped("it needs an NVIDIA GPU, and none is in use. To rehearse, set MEDSPAN_DEVICE=cpu and --limit.")
    import torch

    if not torch.cuda.is_available():
        raise Unavailable("torch_without_cuda", "The baseline needs torch built for CUDA. Install the one from PyPI.")
    return provider, torch.cuda.get_device_name()


def _requests(run: Run, questions: dict[Kind, list[LabelledQuestion]]) -> Requests:
    asked: Requests = {
        kind: [request("/answer", answer_body(each, kind)) for each in own] for kind, own in questions.items()
    }
    documents = (each for each in read_sources([run.abstracts]) if isinstance(each, Document))
    abstracts = islice(documents, run.limit or _ABSTRACTS)
    return asked | {"pairs": [request("/generate-qa", {"passages": [{"text": each.text}]}) for each in abstracts]}


def _statements(server: Server, requests: Requests, clients: int) -> dict[str, list[Statement]]:
    return {kind: list(map(statement, replies(server, own, clients))) for kind, own in requests.items()}


def _check_providers(server: Server, provider: str) -> None:
    models = server.client.get("/models").json()
    if elsewhere := [stage for stage in _ON_THE_DEVICE if models[stage]["provider"] != provider]:
        raise Unavailable("wrong_provider", f"These stages did not run on {provider}: {', '.join(elsewhere)}.")


def _written(factoids: Sequence[LabelledQuestion], settings: Settings) -> list[Statement]:
    """Called directly, because rules write many of the pairs, and filters would hide a generator's nonsense."""
    cues = []
    for question in factoids:
        places = [passage.text.partition(answer) for answer in question.synonyms for passage in question.passages]
        cues += [Cue(before, answer, after) for before, answer, after in places if answer][:1]
    writer = NeuralWriter(active_bundle("generator", settings), settings)
    batches = (cues[at : at + _CUES_AT_ONCE] for at in range(0, len(cues), _CUES_AT_ONCE))
    return [{question: 0.0} for batch in batches for question in writer.write(batch)]


def _baseline(
    run: Run, settings: Settings, device: str, factoids: Sequence[LabelledQuestion], seconds: float
) -> Speed[list[str]]:
    from benchmarks.gpu.baseline import TransformersReader
    from benchmarks.same_weights import checkpoint

    bundle, folder = active_bundle("reader", settings), run.scratch / "reader"
    checkpoint(bundle, folder)
    reader = TransformersReader(folder, device, bundle.manifest.config["max_tokens"])
    return timed(lambda rounds: [list(map(reader, factoids)) for _ in range(rounds)][-1], 1, seconds)
