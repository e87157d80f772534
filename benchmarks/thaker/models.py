"""The vectors, and the three models that learn from SQuAD alone."""

import random
from pathlib import Path

from benchmarks.thaker.study import Study
from training.answer_places import Questions
from training.embeddings.files import read_vectors, write_vectors
from training.embeddings.projection import join
from training.generators.bilstm import train_bilstm_generator
from training.recurrent.readers import Material, train_recurrent_reader
from training.recurrent.start import Start
from training.taggers.command import train_tagger

# Half of the 50 + 100 dimensions, as the thesis's 250 is of 300 + 200.
RANK = 75

_BATCH = 64
_SOURCES = ["SQuAD 1.1"]


def general_vectors(study: Study) -> Path:
    return study.file("vectors/glove*")


def domain_vectors(study: Study) -> Path:
    def make(path: Path) -> None:
        from training.embeddings.word2vec import train_word2vec

        write_vectors(train_word2vec(study.abstracts, dimensions=100, epochs=10, min_count=3, seed=0), path)

    return study.made(study.work / "domain.txt", make)


def projected_vectors(study: Study) -> Path:
    files = general_vectors(study), domain_vectors(study)
    return study.made(
        study.work / "vectors.txt",
        lambda path: write_vectors(join(*map(read_vectors, files)).project(RANK), path),
    )


def squad_reader(study: Study) -> Path:
    start, plan = Start("fastqa", projected_vectors(study)), study.plan(4e-3, _BATCH, 4000)
    return study.made(
        study.folder / "squad",
        lambda out: train_recurrent_reader(start, plan, Material([], study.squad), out, _SOURCES),
    )


def tagger(study: Study) -> Path:
    start, plan = Start("bilstm", projected_vectors(study)), study.plan(5e-3, _BATCH, 1400)

    def make(out: Path) -> None:
        articles = [each for each in study.abstracts if each.metadata.get("pmid") not in study.held_out]
        words = general_vectors(study)
        train_tagger(start, plan, Questions(study.squad, _SOURCES), articles, words, study.terminology, out)

    return study.made(study.folder / "bilstm-tagger", make)


def generator(study: Study) -> Path:
    """It learns on two sentences, where a step costs less than half as much, and then on whole paragraphs."""
    start, plan = Start("bilstm", projected_vectors(study)), study.plan(6e-3, _BATCH, 3000)
    first = study.made(
        study.folder / "bilstm-sentences",
        lambda out: train_bilstm_generator(start, plan, "sentences", Questions(study.squad, _SOURCES), out),
    )

    def make(out: Path) -> None:
        steps = 250
        questions = random.Random(0).sample(study.squad, min(study.steps(steps) * _BATCH, len(study.squad)))
        start = Start("bilstm", base=str(first))
        train_bilstm_generator(start, study.plan(2e-3, _BATCH, steps), "paragraph", Questions(questions, []), out)

    return study.made(study.folder / "bilstm-paragraph", make)
