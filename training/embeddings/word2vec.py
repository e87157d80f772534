"""Skip-gram vectors from a user's own literature, for those who have no domain vectors."""

import tempfile
from collections.abc import Iterable
from pathlib import Path

from gensim.models import Word2Vec

from app.corpus.documents import Document
from app.errors import InvalidInput
from app.text.words import WORD
from training.embeddings.files import Vectors


def train_word2vec(
    documents: Iterable[Document], dimensions: int, epochs: int, min_count: int, seed: int, threads: int = 1
) -> Vectors:
    """The words are those that the recurrent models read. Only one thread gives the same vectors every time."""
    model = Word2Vec(vector_size=dimensions, min_count=min_count, sg=1, sample=1e-4, seed=seed, workers=threads)
    with tempfile.TemporaryDirectory() as scratch:
        # gensim reads a file without Python's help, and a collection need not fit in memory.
        text = Path(scratch) / "words.txt"
        with text.open("w", encoding="utf-8", errors="replace") as file:
            for document in documents:
                print(*WORD.findall(f"{document.title or ''} {document.text}".lower()), file=file)
        model.build_vocab(corpus_file=str(text))
        if not len(model.wv):
            raise InvalidInput(
                "nothing_to_learn", f"No word occurs {min_count} times. Give more text, or lower --min-count."
            )
        model.train(corpus_file=str(text), total_words=model.corpus_total_words, epochs=epochs)
    return Vectors(list(model.wv.index_to_key), model.wv.vectors)
