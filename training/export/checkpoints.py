"""Loading a transformers checkpoint by hub name or folder."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import transformers
from huggingface_hub import hf_hub_download
from huggingface_hub.errors import EntryNotFoundError, HfHubHTTPError
from huggingface_hub.repocard import metadata_load
from tokenizers import Tokenizer

from app.errors import InvalidInput
from app.inference.bundle import Bundle, HubWeights, file_checksum
from app.inference.weights import HUB_WEIGHTS_FILE, Weights
from training.export.families import Architecture, architecture_of

_MAX_TOKENS = 384


@dataclass(frozen=True)
class Checkpoint:
    """`base` is None where serving could not fetch the weights: a folder, or a hub model without safetensors."""

    model: Any
    tokenizer: Tokenizer
    base: HubWeights | None
    licence: str

    @property
    def tokenizer_json(self) -> str:
        return self.tokenizer.to_str()

    @property
    def architecture(self) -> Architecture:
        return architecture_of(self.model.config)

    @property
    def max_tokens(self) -> int:
        return min(_MAX_TOKENS, self.architecture.max_tokens)


def load_checkpoint(
    source: str,
    model_class: Any,
    *,
    untrained_head: bool = False,
    check_family: Callable[[Any], object] = architecture_of,
    **config: Any,
) -> Checkpoint:
    transformers.set_seed(0)  # for a head that the checkpoint lacks
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        check_family(transformers.AutoConfig.from_pretrained(source))
        model, loading = model_class.from_pretrained(source, dtype="float32", output_loading_info=True, **config)
        tokenizer = transformers.AutoTokenizer.from_pretrained(source).backend_tokenizer
    except (OSError, ValueError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise InvalidInput("model_not_loaded", f"{source} did not load as a hub name or a folder: {cause}") from error
    if loading["missing_keys"] and not untrained_head:
        missing = ", ".join(sorted(loading["missing_keys"])[:2])
        raise InvalidInput("model_not_trained", f"{source} has no {missing}. Train it for this stage first.")
    if tokenizer.get_vocab_size(with_added_tokens=False) <= len(tokenizer.get_added_tokens_decoder()):
        raise InvalidInput("model_not_loaded", f"{source} has no vocabulary. Save its tokenizer beside it.")
    weights, card = _hub_file(source, HUB_WEIGHTS_FILE), _hub_file(source, "README.md")
    base = HubWeights(model=source, revision=weights.parent.name, sha256=file_checksum(weights)) if weights else None
    licence = ((card and metadata_load(card)) or {}).get("license", "not stated")
    return Checkpoint(model.eval(), tokenizer, base, str(licence))


def bundle_checkpoint(bundle: Bundle, model_class: Any, **options: Any) -> Checkpoint:
    """The hub model that a bundle is built on, with the bundle's weights."""
    if bundle.manifest.base is None:
        raise InvalidInput(
            "no_base_model", f"{bundle.name} is not built on a hub model, so it cannot be trained further."
        )
    checkpoint = load_checkpoint(bundle.manifest.base.model, model_class, untrained_head=True, **options)
    with Weights(bundle) as weights:
        for name, tensor in checkpoint.model.state_dict().items():
            if name in weights:
                tensor.numpy()[...] = weights[name]
    return checkpoint


def _hub_file(source: str, name: str) -> Path | None:
    if Path(source).is_dir():
        return None
    try:
        return Path(hf_hub_download(source, name))
    except (EntryNotFoundError, HfHubHTTPError):
        return None
