"""The pretrained encoder: fetched, cut to size, and asked what phrases mean."""

import json
import re
from collections.abc import Iterable

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoModel

from retone.errors import RetoneError
from retone.methods.edit.student.pieces import Pieces
from retone.nn.batching import batches_by_length
from retone.nn.device import mixed_precision
from retone.nn.pretrained import load_pretrained
from retone.text import chinese
from retone.text.tokens import Words

EMBEDDING_WEIGHTS = 6_200_000  # Pieces that the corpus lacks are kept, commonest first, up to this size.
_ENGLISH_WORD = re.compile("[a-z]{3,}")


def load_encoder(name: str, layers: int, words: Iterable[str] | None = None) -> tuple[nn.Module, Pieces]:
    """The first layers of an encoder. With `words`, its vocabulary is pruned to fit a corpus that has them."""
    model, wrapper = load_pretrained(AutoModel, name, "--set encoder=", layers)
    if model.config.is_encoder_decoder or not wrapper.is_fast or len(wrapper("")["input_ids"]) != 2:
        raise RetoneError(f"{name} is not an encoder of BERT's kind. Name another with --set encoder=.")
    model.pooler = None
    pieces = Pieces(wrapper.backend_tokenizer)
    spec = json.loads(pieces.tokenizer.to_str())
    if words is None or spec["model"]["type"] != "WordPiece":
        return model, pieces

    # WordPiece spells a word that was pruned with the shorter pieces that remain.
    vocabulary: dict[str, int] = spec["model"]["vocab"]
    special = max(pieces.opening, pieces.closing, *wrapper.all_special_ids)
    kept = {*range(special + 1), *(piece for word in words for piece in pieces.of_word(word))}
    useful = [piece for piece in sorted(vocabulary, key=vocabulary.__getitem__) if _is_useful(piece)]
    useful.sort(key=lambda piece: len(piece.removeprefix("##")) > 2)
    room = EMBEDDING_WEIGHTS // model.get_input_embeddings().embedding_dim - len(kept)
    kept.update([vocabulary[piece] for piece in useful if vocabulary[piece] not in kept][: max(room, 0)])
    new_ids = {old: new for new, old in enumerate(sorted(kept))}
    spec["model"]["vocab"] = {piece: new_ids[old] for piece, old in vocabulary.items() if old in kept}
    model.set_input_embeddings(nn.Embedding.from_pretrained(model.get_input_embeddings().weight[sorted(kept)]))
    return model, Pieces(Tokenizer.from_str(json.dumps(spec)))


def whole_words(pieces: Pieces, language: str) -> list[str]:
    """The language's words that the encoder has as single pieces, the commonest first."""
    vocabulary = pieces.tokenizer.get_vocab()
    words = filter(_is_useful, sorted(vocabulary, key=vocabulary.__getitem__))
    return [word for word in words if (chinese.is_han(word) if language == "zh" else _ENGLISH_WORD.fullmatch(word))]


@torch.no_grad()
def embed_meanings(model: nn.Module, pieces: Pieces, words: list[str]) -> Tensor:
    """[words, 2 * width]: each word as the encoder reads it alone, and as it has it before any reading."""
    states = embed_phrases(model, pieces, [chinese.ungroup([word]) for word in words])
    return torch.cat([functional.normalize(states - states.mean(0)), embed_words(model, pieces, words)], 1)


def _is_useful(piece: str) -> bool:
    stem = piece.removeprefix("##")
    return (stem.isascii() and stem.isalpha()) or (chinese.is_han(piece) and chinese.simplified(piece) == piece)


@torch.no_grad()
def embed_phrases(model: nn.Module, pieces: Pieces, phrases: list[Words]) -> Tensor:
    """[phrases, width]: the mean of each phrase's states."""
    device = next(model.parameters()).device
    batches, means = batches_by_length(list(map(len, phrases)), 500), []
    for batch in batches:
        ids = torch.from_numpy(pieces.encode([phrases[at] for at in batch])[0]).to(device)
        present = ids >= 0
        with mixed_precision(device):
            states = model(input_ids=ids.clamp_min(0), attention_mask=present).last_hidden_state
        means.append(((states.float() * present[..., None]).sum(1) / present.sum(1, keepdim=True)).cpu())
    return torch.cat(means)[np.concatenate(batches).argsort()]


@torch.no_grad()
def embed_words(model: nn.Module, pieces: Pieces, words: list[str], width: int | None = None) -> Tensor:
    """[words, width]: unit vectors from the input embeddings alone, narrowed to their main directions if asked."""
    table = model.get_input_embeddings().weight.cpu()  # type: ignore[operator]
    vectors = torch.stack([table[pieces.of_word(word)].mean(0) for word in words])
    vectors = functional.normalize(vectors - vectors.mean(0))
    if width is None:
        return vectors
    narrowed = vectors @ torch.linalg.eigh(vectors.T @ vectors)[1][:, -width:]
    return functional.pad(functional.normalize(narrowed), (0, width - narrowed.shape[1]))
