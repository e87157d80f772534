"""Pools: a question with labelled sentences to choose among, made from BioASQ and TrecQA."""

import gzip
import json
import random
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from app.answering.excerpts import sentences_of
from app.answering.lexical import match, shortlist
from app.answering.records import Sentence, Span
from app.corpus.documents import Document
from app.corpus.library import Library
from app.errors import InvalidInput, NotFound
from app.evaluation.datasets import LabelledQuestion
from app.evaluation.splits import read_split
from app.service import DOCUMENTS_RETRIEVED
from app.settings import Settings
from app.text.abbreviations import find_abbreviations
from app.text.terms import search_terms
from training.annotation import find_mentions

# A sentence may name the answer without saying that it is the answer, so a bare mention counts for less.
EVIDENCE, MENTION = 1.0, 0.3
_SHARE_IN_SNIPPET = 0.8


@dataclass(frozen=True, slots=True)
class Pool:
    """`labels` has one of EVIDENCE, MENTION and 0 for each sentence."""

    question: str
    sentences: list[Sentence]
    labels: list[float]

    @classmethod
    def of_texts(cls, question: str, texts: Sequence[str], labels: Sequence[float]) -> "Pool":
        """Each text is one sentence, whatever it holds."""
        spans = (Span(Document(str(at), text), "text", 0, len(text)) for at, text in enumerate(texts))
        return cls(question, [Sentence(span, None, 0, at) for at, span in enumerate(spans)], list(labels))

    @property
    def texts(self) -> list[str]:
        return [sentence.text for sentence in self.sentences]

    @property
    def is_mixed(self) -> bool:
        """Only then does the order matter."""
        return any(self.labels) and not all(self.labels)

    def shortlist(self, size: int) -> "Pool":
        kept = shortlist(match(self.question, self.sentences).bm25, size)
        return Pool(self.question, [self.sentences[at] for at in kept], [self.labels[at] for at in kept])


def trecqa_pools(data: Path, part: str, split: bool = True) -> list[Pool]:
    """A candidate is a passage, or without `split` a sentence. They are shuffled: the files list right ones first."""
    pools = []
    for record in _json_lines(data / "trecqa" / f"{part}.jsonl.gz"):
        candidates = random.Random(record["id"]).sample(record["candidates"], len(record["candidates"]))
        texts, labels = [each["text"] for each in candidates], [float(each["label"]) for each in candidates]
        pool = Pool.of_texts(record["question"], texts, labels)
        sentences = sentences_of([each.span.document for each in pool.sentences]) if split else pool.sentences
        pools.append(Pool(pool.question, sentences, [labels[each.document_rank] for each in sentences]))
    return pools


def pool_of(question: LabelledQuestion, documents: Sequence[Document]) -> Pool:
    """A sentence is evidence if it mentions the answer and lies in one of the question's own passages."""
    sentences = sentences_of(documents)
    defined = [found for passage in question.passages for found in find_abbreviations(passage.text)]
    snippets = [set(search_terms(passage.text)) for passage in question.passages]
    answer_terms = {term for answer in question.synonyms for term in search_terms(answer)}
    answer_terms |= {term for found in defined for term in search_terms(found.short)}

    def label(sentence: Sentence) -> float:
        # The term test only spares the slower search.
        if answer_terms.isdisjoint(search_terms(sentence.text)):
            return 0.0
        if not find_mentions(question.synonyms, sentence.text, abbreviations=defined):
            return 0.0
        terms = set(search_terms(sentence.span.quote))
        shares = (len(terms & snippet) / max(1, min(len(terms), len(snippet))) for snippet in snippets)
        return EVIDENCE if max(shares, default=0) >= _SHARE_IN_SNIPPET else MENTION

    return Pool(question.text, sentences, [label(sentence) for sentence in sentences])


def lone_answer_pool(snippets: Pool, abstracts: Pool) -> Pool:
    """One long document that gives the answer once, so that a selector does not come to rely on repetition."""
    generator = random.Random(snippets.question)
    answer = generator.choice([each for each, label in zip(snippets.sentences, snippets.labels, strict=True) if label])
    others = [each.span.quote for each, label in zip(abstracts.sentences, abstracts.labels, strict=True) if not label]
    others.insert(generator.randint(0, len(others)), answer.text)
    text = "\n\n".join(others)
    start = text.index(answer.text)
    sentences = sentences_of([Document("paper", text)])
    labels = [float(sentence.span.end == start + len(answer.text)) for sentence in sentences]
    return Pool(snippets.question, sentences, labels)


def read_abstracts(data: Path) -> list[Document]:
    records = _json_lines(data / "pubmed" / "abstracts.jsonl.gz")
    return [Document(str(record["pmid"]), record["abstract"], record["title"]) for record in records]


def abstracts_for_training(data: Path) -> list[Document]:
    """Those that no BioASQ test question cites."""
    cited_by_test = {pmid for question in read_split(data, "test") for pmid in question.pmids}
    return [document for document in read_abstracts(data) if document.id not in cited_by_test]


def retrieve(questions: Sequence[LabelledQuestion], documents: Iterable[Document]) -> list[list[Document]]:
    """What the service would retrieve for each question from a collection of `documents`."""
    with tempfile.TemporaryDirectory() as scratch:
        library = Library(Settings(data_dir=scratch, database_url=None, search_url=None))
        try:
            library.upsert("abstracts", documents)
            hits = (library.search("abstracts", question.text, DOCUMENTS_RETRIEVED) for question in questions)
            return [[hit.document for hit in found] for found in hits]
        finally:
            library.close()


def _json_lines(path: Path) -> list[dict]:
    if not path.is_file():
        raise NotFound("data_not_found", f"{path} is missing. docs/selection.md lists what the data folder holds.")
    try:
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            return [json.loads(line) for line in lines if line.strip()]
    except (ValueError, EOFError, OSError) as error:
        raise InvalidInput("invalid_dataset", f"{path} is not gzipped JSON Lines: {error}.") from error
