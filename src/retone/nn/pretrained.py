"""Pretrained models, by hub id or folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import transformers

from retone.errors import RetoneError

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


@contextmanager
def explaining_failure(name: str, option: str) -> Iterator[None]:
    """Say how to do without the hub. `option` is how the user would name a folder."""
    try:
        yield
    except (OSError, ValueError) as error:
        raise RetoneError(
            f"Cannot get the pretrained model {name!r}: {str(error).strip().splitlines()[0]}\n"
            f"On a machine that reaches Hugging Face, run `hf download {name} --local-dir FOLDER`. "
            f"Copy the folder here and pass {option}FOLDER."
        ) from error


def load_pretrained(kind: Any, name: str, option: str, layers: int | None = None, **changes: Any) -> tuple[Any, Any]:
    """A model of a transformers auto class, cut to its first `layers`, and its tokenizer."""
    with explaining_failure(name, option):
        config = transformers.AutoConfig.from_pretrained(name, **changes)
        if layers is not None:
            config.num_hidden_layers = min(layers, config.num_hidden_layers)
        model = kind.from_pretrained(name, config=config, dtype="float32")
        return model, transformers.AutoTokenizer.from_pretrained(name)
