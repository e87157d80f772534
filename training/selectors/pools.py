"""Pools: a question with labelled sentences to choose among, made from BioASQ and TrecQA."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from app.answering.excerpts import sentences_of
from app.answering.lexical import match, shortlist
from app.answering.records import Sentence, Span
from app.corpus.documents import Document
from app.evaluation.datasets import LabelledQuestion
from app.text.abbreviations import find_abbreviations
from app.text.terms import search_terms
from training.annotation import find_mentions
from training.files import json_lines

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
    for record in json_lines(data / "trecqa" / f"{part}.jsonl.gz"):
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
