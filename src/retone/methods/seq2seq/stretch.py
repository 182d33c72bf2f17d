"""For methods that move a sentence's vector: how far it must go before the decoder changes style."""

from bisect import bisect_left
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass

import numpy as np

from retone.methods.base import TrainingData
from retone.methods.scoring import best_rewrites, share_in_style
from retone.methods.seq2seq.writer import Writer
from retone.run import Run

TRIES = (0.65, 0.8, 0.95, 1.1)  # Shares of the stretch.
REACHED = 0.82  # As a share of how often the detector recognizes real text.
STRIDE = 4


@dataclass
class StretchingWriter(Writer):
    stretch: float = 1.5

    @property
    def tries(self) -> Sequence[float]:
        return [share * self.stretch for share in TRIES]

    def calibrate(self, gains: Sequence[float], data: TrainingData, run: Run) -> None:
        """Take the least of the gains at which the detector finds most dev rewrites in their target style."""
        if self.gain is not None:
            self.stretch = self.gain
            return
        styles, affordable = len(data.styles), int(np.clip(run.seconds(0.6) * 20, 40, 1_000))
        samples = list(enumerate(style[:: len(style) * styles // affordable + 1] for style in data.dev.sentences))
        real = sum(share_in_style(self.detector, sample, style) for style, sample in samples)
        trial, tried = copy(self), {}

        def reached(gain: float) -> float:
            trial.gain, tried[gain] = gain, 0.0
            for style, sample in samples:
                target = (style + 1) % styles
                tried[gain] += share_in_style(self.detector, best_rewrites(trial, sample, style, target), target)
            return tried[gain]

        # Far enough out the decoder falls apart, so feel the way up before bisecting.
        high = next((at for at in range(0, len(gains), STRIDE) if reached(gains[at]) >= REACHED * real), None)
        if high is None:
            self.stretch = max(tried, key=tried.__getitem__)
        else:
            self.stretch = gains[bisect_left(gains, REACHED * real, max(high - STRIDE + 1, 0), high, key=reached)]

    def describe(self) -> dict[str, list[str]]:
        return {heading: [*lines, f"gain: {self.stretch}"] for heading, lines in super().describe().items()}
