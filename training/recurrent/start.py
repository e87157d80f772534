"""Where a recurrent model starts from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import nn

from app.errors import InvalidInput
from app.inference.catalogue import find_bundle
from training.recurrent.export import load_module
from training.recurrent.lexicon import Lexicon


@dataclass(frozen=True)
class Model:
    """`config` and `training_data` go into its bundle."""

    module: Any
    tokenizer_json: str
    config: dict[str, Any]
    training_data: list[str]


@dataclass(frozen=True)
class Start:
    """New weights over `vectors`, or those of the bundle `base`."""

    architecture: str
    vectors: Path | None = None
    base: str | None = None
    hidden: int = 100
    seed: int = 0
    extra_words: Sequence[str] = ()

    def model(self, stage: str, classes: Mapping[str, type[nn.Module]]) -> Model:
        if self.architecture not in classes:
            raise InvalidInput("unknown_architecture", f"--architecture must be transformer or {' or '.join(classes)}.")
        if self.base and not self.vectors:
            bundle = find_bundle(self.base)
            if bundle.manifest.stage != stage:
                raise InvalidInput("wrong_stage", f"{bundle.name} is a {bundle.manifest.stage}, not a {stage}.")
            # An architecture that extends another can start from it, with new weights for what it adds.
            wanted = classes[self.architecture]
            torch.manual_seed(self.seed)
            accepted = {name: wanted for name, other in classes.items() if issubclass(wanted, other)}
            module, tokenizer_json = load_module(bundle, accepted)
            config = {"architecture": self.architecture, "hidden": bundle.manifest.config["hidden"]}
            return Model(module, tokenizer_json, config, bundle.manifest.training_data)
        if self.base or not self.vectors:
            raise InvalidInput(
                "vectors_or_base",
                f"A {self.architecture} model needs either --vectors, which `medspan-train embeddings` writes, "
                "or --base with a bundle to go on from.",
            )
        lexicon = Lexicon.from_file(self.vectors, self.extra_words)
        torch.manual_seed(self.seed)
        module = classes[self.architecture](lexicon.table, self.hidden)
        config = {"architecture": self.architecture, "hidden": self.hidden}
        return Model(module, lexicon.tokenizer_json, config, [self.vectors.name])
