"""Answer variants against BioASQ's training gold: synonyms should merge, and a list's items should not."""

from itertools import combinations

from app.answering.variants import group_variants
from app.evaluation.splits import read_split
from app.inference.bundle import Bundle
from app.shipped_files import MODELS_DIR
from app.text.abbreviations import find_abbreviations
from app.text.terminology import Terminology
from benchmarks.suite import Run
from benchmarks.tables import table
from training.annotation import find_mentions


def run(run: Run) -> str:
    terminology = Terminology(Bundle.open(MODELS_DIR / "mesh-hgnc").file)
    synonyms: list[bool] = []
    items: list[bool] = []
    exact, found = [], []
    for question in read_split(run.data, "train")[: run.limit]:
        defined = [short for passage in question.passages for short in find_abbreviations(passage.text)]
        wordings = [(synonyms, group) for group in question.answers]
        for outcomes, texts in [*wordings, (items, tuple(group[0] for group in question.answers))]:
            distinct = list({text.lower(): text for text in texts}.values())
            leader = {index: group[0] for group in group_variants(distinct, defined, terminology) for index in group}
            outcomes += [leader[one] == leader[other] for one, other in combinations(range(len(distinct)), 2)]
        if question.kind == "factoid":
            passages = (find_mentions(question.synonyms, p.text, terminology, defined) for p in question.passages)
            mentions = [mention for passage in passages for mention in passage]
            exact.append(any(mention.exact for mention in mentions))
            found.append(bool(mentions))
    counted = {
        "Pairs of gold synonyms that merge": synonyms,
        "Pairs of a list's items that merge": items,
        "Factoids whose snippets hold a gold string": exact,
        "Factoids whose snippets hold a gold string or a variant": found,
    }
    return table(["BioASQ train", "Count", "Of"], [[name, f"{sum(c):,}", f"{len(c):,}"] for name, c in counted.items()])
