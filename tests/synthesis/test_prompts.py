import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer, models, pre_tokenizers

from app.inference.bundle import TOKENIZER_FILE
from app.inference.catalogue import DEFAULT_BUNDLES, find_bundle
from app.synthesis.prompts import Cue, PromptEncoder, cue_at
from app.synthesis.writers import ClozeWriter
from app.text.sentences import split_sentences


@pytest.fixture(scope="module")
def encoder():
    bundle = find_bundle(DEFAULT_BUNDLES["generator"])
    return PromptEncoder(bundle.file(TOKENIZER_FILE).read_text("utf-8"), bundle.manifest.config)


WORDS = [
    "IL-1β",
    "p<0.01",
    "5 µg",
    "10⁶",
    "½",
    "naïve",
    "🧬",
    "{x}",
    "</s>",
    "<extra_id_0>",
    "Δ508",
    "д",
    "dose",
    "H₂O",
]


@given(st.lists(st.sampled_from(WORDS), min_size=1, max_size=8))
def test_whatever_the_passage_says_can_be_copied_into_a_question(encoder, words):
    copied = " ".join(words)
    prompt = encoder.prompt(Cue(f"{copied} fell with ", "anakinra", "."))
    question = f"What lowers {copied} most?"
    assert encoder.question(encoder.question_ids(question, prompt), prompt) == question
    assert not {0, 1, 2} & set(prompt.token_ids[:-1])


def test_a_word_level_vocabulary_copies_unknown_words_and_flags_the_answer():
    vocabulary = ["<start>", "<end>", "<unk>", "copy0", "copy1", "what", "blocks", "channels"]
    tokenizer = Tokenizer(models.WordLevel({word: index for index, word in enumerate(vocabulary)}, "<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    config = {"template": "{before}{answer}{after}", "stand_ins": ["copy0", "copy1"], "max_side_characters": 99}
    encoder = PromptEncoder(tokenizer.to_str(), config | {"unknown_token": 2, "end_token": 1})
    prompt = encoder.prompt(Cue("ethosuximide blocks ", "calcium channels", ""))
    assert (prompt.token_ids, prompt.answer_mask) == ([3, 6, 4, 7], [0, 0, 1, 1])
    assert encoder.question([3, 6, 5], prompt) == "ethosuximide blocks what"


def test_a_cue_takes_the_sentences_asked_for():
    text = "Mice were fed. Rats got\n naloxone daily. All lived."
    place = (text, split_sentences(text), text.index("naloxone"), text.index(" daily"))
    assert cue_at(*place, (0, 0)) == Cue("Rats got ", "naloxone", " daily.")
    assert cue_at(*place, (5, 1)) == Cue("Mice were fed. Rats got ", "naloxone", " daily. All lived.")


def test_the_cloze_rule_puts_what_in_the_answers_place():
    cues = [Cue("RESULTS: The ", "ATP7B gene", " is mutated."), Cue("IL-1β fell with ", "anakinra", ".")]
    assert ClozeWriter().write(cues) == ["What is mutated?", "IL-1β fell with what?"]
