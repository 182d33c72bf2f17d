"""Encode, whiten, stylize, decode."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

from retone.detector import MARGIN, Detector
from retone.methods.base import Candidate, Search, Sentence
from retone.methods.whitening.algebra import Style, move
from retone.methods.whitening.network import Autoencoder
from retone.methods.whitening.settings import Settings
from retone.nn.batching import batches_by_length
from retone.nn.decoding import State, beam_search
from retone.nn.device import pick_device
from retone.nn.vocabulary import BOUNDARY, SPECIAL, Vocabulary
from retone.text import chinese
from retone.text.tokens import Words

WEIGHTS, STYLES = "autoencoder.safetensors", "styles.safetensors"
BATCH_WORDS = 4_000
TRIES = (0.65, 0.8, 0.95, 1.1)  # Shares of the gain. A sentence stops at the first that changes its style.
STYLE_SENTENCES = 40_000  # Enough to settle a covariance.


@dataclass
class Whitening:
    network: Autoencoder
    vocabulary: Vocabulary
    styles: list[Style]
    gain: float
    detector: Detector | None = None  # If there is one, it says how far each sentence must be moved.

    @property
    def min_confidence(self) -> float:
        return 1 / len(self.styles)

    def _encode(self, sentences: Sequence[list[int]], batch_words: int) -> Iterator[tuple[np.ndarray, Tensor, Tensor]]:
        for batch in batches_by_length(list(map(len, sentences)), batch_words, exact=True):
            words = torch.tensor([sentences[at] for at in batch], device=self.network.vectors.device)
            yield batch, *self.network.encode(words)

    @torch.no_grad()
    def style_of(self, sentences: Sequence[list[int]]) -> Style:
        return Style.of(codes.cpu().numpy() for _, codes, _ in self._encode(sentences, BATCH_WORDS))

    def transfer(self, sentences: Sequence[Sentence], target: int, search: Search) -> list[list[Candidate]]:
        if self.detector is None or search.strength == 0:
            return self._move(sentences, target, search)
        results: list[list[Candidate]] = [[] for _ in sentences]
        short = list(range(len(sentences)))
        for share in TRIES:
            attempt = replace(search, strength=search.strength * share)
            for at, found in zip(short, self._move([sentences[at] for at in short], target, attempt), strict=True):
                results[at] = found or results[at]
            styles = self.detector.log_odds([results[at][0].words if results[at] else [] for at in short]).argmax(1)
            short = [at for at, style in zip(short, styles, strict=True) if style != target or not results[at]]
            if not short:
                break
        return results

    @torch.no_grad()
    def _move(self, sentences: Sequence[Sentence], target: int, search: Search) -> list[list[Candidate]]:
        sources = [chinese.group(sentence.words) for sentence in sentences]
        ids = [self.vocabulary.encode(words, s.names) for words, s in zip(sources, sentences, strict=True)]
        styles = np.array([sentence.style for sentence in sentences])
        beam = max(search.beam or 1, search.alternatives)
        results: list[list[Candidate]] = [[] for _ in sentences]
        for batch, codes, memory in self._encode(ids, BATCH_WORDS // beam):
            moved = codes.cpu().numpy()
            for style in np.unique(styles[batch]):
                rows = styles[batch] == style
                moved[rows] = move(moved[rows], self.styles[style], self.styles[target], search.strength * self.gain)
            # A placeholder that the source lacks would stand for nothing.
            absent = [[word != BOUNDARY and word not in ids[at] for word in range(len(SPECIAL))] for at in batch]
            state = (
                torch.tensor(absent, device=codes.device),
                *self.network.start(torch.from_numpy(moved).to(codes), memory),
            )
            for at, outputs in zip(batch, beam_search(self._step, state, beam, 2 * memory.shape[1] + 4), strict=True):
                decoded = (self.vocabulary.decode(output, sources[at], ids[at]) for output in outputs)
                results[at] = [Candidate(chinese.ungroup(words)) for words in decoded]
        return results

    def _step(self, previous: Tensor, state: State) -> tuple[Tensor, State]:
        logits, following = self.network.step(previous, state[1:])
        logits[:, : len(SPECIAL)].masked_fill_(state[0], -torch.inf)
        return logits, (state[0], *following)

    def add_style(self, sentences: Sequence[Words], folder: Path) -> None:
        sample = sentences[:: len(sentences) // STYLE_SENTENCES + 1]
        style = self.style_of([self.vocabulary.encode(chinese.group(words)) for words in sample])
        self._save_styles([*self.styles, style], folder)

    def needs_rewriting(self, sentences: Sequence[Sentence], leads: np.ndarray, target: int) -> np.ndarray:
        return leads >= MARGIN

    def describe(self) -> dict[str, list[str]]:
        return {
            "Sentence vectors": [
                f"{self.network.code_width} dimensions, {len(self.vocabulary):,} words",
                f"gain: {self.gain}",
            ]
        }

    def save(self, folder: Path) -> None:
        self.vocabulary.save(folder)
        save_file({name: weight.cpu().clone() for name, weight in self.network.state_dict().items()}, folder / WEIGHTS)
        self._save_styles(self.styles, folder)

    def _save_styles(self, styles: list[Style], folder: Path) -> None:
        arrays = {
            "means": np.stack([style.mean for style in styles]),
            "covariances": np.stack([style.covariance for style in styles]),
            "gain": np.array([self.gain]),
        }
        save_file({name: torch.from_numpy(array) for name, array in arrays.items()}, folder / STYLES)


def load(folder: Path, settings: Settings, device: str) -> Whitening:
    vocabulary, weights, statistics = (Vocabulary.load(folder), load_file(folder / WEIGHTS), load_file(folder / STYLES))
    network = Autoencoder(settings, len(vocabulary), len(weights["forms"]))
    network.load_state_dict(weights)
    found = list(map(Style, statistics["means"].numpy(), statistics["covariances"].numpy()))
    detector = None if settings.gain else Detector.load(folder)
    return Whitening(network.to(pick_device(device)).eval(), vocabulary, found, statistics["gain"].item(), detector)
