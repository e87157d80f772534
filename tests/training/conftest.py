import pytest
import transformers
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

WORDS = "which what drug blocks block does the kinase and ? . alpha beta gamma delta a b c"
_SMALL = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64}
_CONFIGS = {
    "bert": _SMALL,
    "roberta": {**_SMALL, "max_position_embeddings": 130, "type_vocab_size": 2},
    "electra": {**_SMALL, "embedding_size": 16},
    "distilbert": {"dim": 32, "n_layers": 2, "n_heads": 2, "hidden_dim": 64},
}


@pytest.fixture(scope="session")
def tiny_reader(tmp_path_factory):
    """Makes the folder of a small reader with random weights."""

    def make(family, model_class=transformers.AutoModelForQuestionAnswering):
        vocabulary = {word: at for at, word in enumerate(["[PAD]", "[UNK]", "[CLS]", "[SEP]", *WORDS.split()])}
        tokenizer = Tokenizer(models.WordPiece(vocabulary, unk_token="[UNK]"))
        tokenizer.normalizer, tokenizer.pre_tokenizer = normalizers.BertNormalizer(), pre_tokenizers.BertPreTokenizer()
        tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
        config = transformers.AutoConfig.for_model(
            family, vocab_size=len(vocabulary), pad_token_id=0, initializer_range=0.1, **_CONFIGS[family]
        )
        folder = tmp_path_factory.mktemp(family)
        transformers.set_seed(0)
        model_class.from_config(config).save_pretrained(folder)
        transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(folder)
        return str(folder)

    return make
