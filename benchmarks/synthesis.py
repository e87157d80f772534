"""Generated pairs: how many there are, whether another reader agrees with them, and how fast they are written."""

import random
import time
from collections import Counter
from collections.abc import Callable, Sequence

from app.corpus.documents import Document
from app.corpus.formats import read_sources
from app.evaluation.metrics import bootstrap, squad_scores
from app.evaluation.splits import EDITIONS, read_split
from app.inference.bundle import TOKENIZER_FILE, Bundle
from app.inference.catalogue import active_bundle
from app.service import Service
from app.settings import Settings
from app.synthesis.decoding import MAX_QUESTION_TOKENS
from app.synthesis.drafting import BATCH, PlainDrafter
from app.synthesis.prompts import Cue, PromptEncoder
from app.synthesis.records import Harvest, Options, Pair
from app.synthesis.round_trip import AGREEMENT_F1, extractor
from app.synthesis.sections import Outline
from benchmarks.suite import Run
from benchmarks.tables import table

_ABSTRACTS = 200
_OTHER_READER = "deepset/roberta-base-squad2"
_TIMED_BATCHES = 6


def unseen_abstracts(run: Run, count: int) -> list[Document]:
    """Those that no BioASQ question cites. The dev split draws from the other end, for choosing thresholds."""
    from training.answer_places import cited_pmids

    cited = cited_pmids(question for split in EDITIONS for question in read_split(run.data, split))
    records = read_sources([run.abstracts])
    uncited = [each for each in records if isinstance(each, Document) and each.metadata.get("pmid") not in cited]
    random.Random(0).shuffle(uncited)
    return uncited[:count] if run.split == "test" else uncited[-count:]


def pairs(run: Run) -> str:
    abstracts, settings = unseen_abstracts(run, run.limit or _ABSTRACTS), Settings(data_dir=run.scratch)
    with Service(settings) as service:
        harvests = list(service.synthesisers.get(None).harvest_all(abstracts, Options()))
    return report(harvests, run)


def report(harvests: Sequence[Harvest], run: Run) -> str:
    kept = [pair for harvest in harvests for pair in harvest.pairs]
    dropped = sum((harvest.dropped for harvest in harvests), Counter[str]())
    rows: list[list[object]] = [
        ["Abstracts", len(harvests)],
        ["Pairs kept for each", f"{len(kept) / len(harvests):.2f}"],
        ["Abstracts with none", sum(not harvest.pairs for harvest in harvests)],
        [f"Recovered by `{_OTHER_READER}` at F1 {AGREEMENT_F1} or more", bootstrap(_recovered(kept, run))],
        ["Questions tried", f"{len(kept) + dropped.total():,}"],
    ]
    rows += [[f"Dropped as `{reason}`", f"{count:,}"] for reason, count in dropped.most_common()]
    return table(["Measure", "Value"], rows)


def _recovered(kept: Sequence[Pair], run: Run) -> list[bool]:
    """It reads the whole abstract, and declining to answer is a miss."""
    from transformers import AutoModelForQuestionAnswering

    from training.export.checkpoints import load_checkpoint
    from training.export.transformer import READER_HEAD, export_transformer

    checkpoint = load_checkpoint(_OTHER_READER, AutoModelForQuestionAnswering)
    extract = extractor(export_transformer(checkpoint, READER_HEAD, run.scratch / "other"), Settings())
    bests = (extract(pair.question, [pair.answer.document], 1)[0] for pair in kept)
    return [
        best.margin > 0 and squad_scores(best.span.quote, [pair.answer.quote])["f1"] >= AGREEMENT_F1
        for best, pair in zip(bests, kept, strict=True)
    ]


def speed(run: Run) -> str:
    """Both take the same batches in turn, on one thread, so that a noisy machine slows them alike."""
    settings = Settings(data_dir=run.scratch)
    with Service(settings) as service:
        drafter = service.synthesisers.get(None).drafter.plain()
    assert isinstance(drafter, PlainDrafter)
    batches = []
    for document in unseen_abstracts(run, _TIMED_BATCHES + 1):
        outline = Outline.of(document)
        proposals = drafter.proposer.propose(outline.spans, "binary")[:BATCH]
        batches.append([outline.cue(each.span, drafter.writer.context) for each in proposals])
    writers = {"medspan": drafter.writer.write, "transformers": _generate(active_bundle("generator", settings))}
    seconds = dict.fromkeys(writers, 0.0)
    for number, batch in enumerate(batches):
        for name, write in writers.items():
            started = time.perf_counter()
            write(batch)
            seconds[name] += time.perf_counter() - started if number else 0.0  # the first batch warms up
    count = sum(map(len, batches[1:]))
    rows = [[name, f"{count / spent:.1f}", f"{seconds['transformers'] / spent:.1f}"] for name, spent in seconds.items()]
    header = ["Decoder", "Questions a second", "Ratio"]
    return f"{count} questions, greedy, in batches of {BATCH} on one thread.\n\n{table(header, rows)}"


def _generate(bundle: Bundle) -> Callable[[Sequence[Cue]], list[str]]:
    """transformers' own `generate` in fp32, with its cache, on the bundle's weights and prompts."""
    import torch
    from transformers import AutoModelForSeq2SeqLM

    from training.batching import padded
    from training.export.checkpoints import bundle_checkpoint
    from training.t5 import check_family

    torch.set_num_threads(1)
    model = bundle_checkpoint(bundle, AutoModelForSeq2SeqLM, check_family=check_family).model
    encoder = PromptEncoder(bundle.file(TOKENIZER_FILE).read_text("utf-8"), bundle.manifest.config)

    def write(cues: Sequence[Cue]) -> list[str]:
        prompts = [encoder.prompt(cue) for cue in cues]
        ids = padded([prompt.token_ids for prompt in prompts], -1).cpu()
        written = model.generate(ids.clamp(min=0), attention_mask=ids >= 0, max_new_tokens=MAX_QUESTION_TOKENS)
        return [encoder.question(*each) for each in zip(written.tolist(), prompts, strict=True)]

    return write
