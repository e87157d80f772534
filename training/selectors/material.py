"""The pools that selectors learn from, by source, and their features."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from app.answering.analysis import QuestionAnalyser
from app.answering.selection import cross_encoder_logits
from app.answering.sentence_features import sentence_features
from app.answering.term_table import TermTable
from app.errors import InvalidInput
from app.evaluation.datasets import LabelledQuestion, read_labelled
from app.inference.catalogue import active_bundle
from app.inference.model import PairModel
from app.settings import Settings
from app.text.terminology import Terminology
from training.data_folder import abstracts_for_training, retrieve, split_after
from training.selectors.pools import Pool, lone_answer_pool, pool_of, trecqa_pools
from training.selectors.scorer import Example, term_rarities

Sources = dict[str, list[Pool]]


@dataclass(frozen=True)
class Material:
    sources: Sources
    rarities: dict[str, float]
    credits: list[str]


def training_material(data: Path, own_files: Sequence[Path] = (), last_edition: str = "9b") -> Material:
    own = [pool for path in own_files for pool in own_pools(path)]
    trecqa = trecqa_pools(data, "train-all.rebuilt")
    abstracts = abstracts_for_training(data)
    questions = split_after(data, last_edition, "factoid")[0]
    snippets = passage_pools(questions)
    retrieved = list(map(pool_of, questions, retrieve(questions, abstracts)))
    lone = [
        lone_answer_pool(given, found) for given, found in zip(snippets, retrieved, strict=True) if any(given.labels)
    ]
    sources = {"snippets": snippets, "abstracts": retrieved, "lone answer": lone, "trecqa": trecqa, "own": own}
    return Material(
        {name: [pool for pool in pools if pool.is_mixed] for name, pools in sources.items()},
        term_rarities(abstracts),
        [
            f"BioASQ 1b-{last_edition} factoids",
            "PubMed abstracts",
            "TrecQA train-all",
            *(path.name for path in own_files),
        ],
    )


def passage_pools(questions: Sequence[LabelledQuestion]) -> list[Pool]:
    return [pool_of(question, question.passages) for question in questions]


def own_pools(path: Path) -> list[Pool]:
    pools = passage_pools([question for question in read_labelled(path) if question.kind in ("factoid", "list")])
    if not any(pool.is_mixed for pool in pools):
        raise InvalidInput(
            "nothing_to_learn",
            f"{path} has no question with both a sentence that holds its answer and one that does not.",
        )
    return pools


class Describer:
    """Gives pools their features, with the terminology and the question analyser that are in use."""

    def __init__(self, settings: Settings) -> None:
        self.terminology = Terminology(active_bundle("terminology", settings).file)
        self.analyser = QuestionAnalyser(active_bundle("analyser", settings), self.terminology)

    def examples(self, sources: Sources, rarities: dict[str, float], model: PairModel | None = None) -> list[Example]:
        table, examples = TermTable(rarities, self.terminology), []
        for source, pools in sources.items():
            for pool in pools:
                logits = cross_encoder_logits(model, pool.question, pool.texts) if model else None
                expected = self.analyser.analyse(pool.question)
                features = sentence_features(pool.question, expected, pool.sentences, table, logits)
                examples.append(Example(source, pool, features))
        return examples
