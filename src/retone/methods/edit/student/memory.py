"""Vectors for learning by heart what becomes of a rare word or phrase. They cost rewriting next to no time."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

SLOTS = 65_521  # A prime. ONNX cannot search a list of keys, so they are hashed.
ALONE = -1

type Entry = tuple[int, int]  # A piece, after another piece or ALONE.


class Memory(nn.Module):
    """Where two entries want one slot, the earlier gets it. What has no entry gets zeros."""

    def __init__(self, entries: Sequence[Entry], vocabulary: int, width: int) -> None:
        super().__init__()
        self.vocabulary = vocabulary
        keys = {(key := self._key(*entry)) % SLOTS: key for entry in reversed(entries)}
        self.keys = nn.Buffer(torch.tensor([-1, *keys.values()]))
        self.rows = nn.Buffer(torch.zeros(SLOTS, dtype=torch.int32))
        self.rows[list(keys)] = torch.arange(1, len(self.keys), dtype=torch.int32)
        self.vectors = nn.Embedding.from_pretrained(torch.zeros(len(self.keys), width), freeze=False, padding_idx=0)

    def forward(self, pieces: Tensor) -> Tensor:
        keys = self._key(torch.stack([torch.full_like(pieces, ALONE), functional.pad(pieces[:, :-1], (1, 0))]), pieces)
        rows = self.rows[keys % SLOTS].long()
        return self.vectors(rows * (self.keys[rows] == keys)).sum(0)

    def _key[Pieces: (int, Tensor)](self, before: Pieces, piece: Pieces) -> Pieces:
        return (before - ALONE) * self.vocabulary + piece
