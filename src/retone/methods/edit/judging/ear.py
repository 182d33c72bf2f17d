"""A small language model that listens to a rewrite clause by clause: does it sound right, and in which style?

It catches what n-grams cannot, such as a verb that has gone missing or a style that no single word carries.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from retone.methods.edit.judging.critic import Opinion
from retone.methods.edit.student.graphs import Graphs, OnnxGraphs
from retone.nn.batching import batches_by_length, pad
from retone.nn.vocabulary import BOUNDARY, Vocabulary
from retone.text.sentences import at_every_pause
from retone.text.tokens import SPAN, Words

GRAPH = "hear"
BATCH_WORDS = 1_000
EXPECTED = 2.0  # No word earns more than being this well foreseen, or set phrases would win for their own sake.
SAY = 0.65  # The ear's share in the margin. The n-grams have the rest.
LEANING, CLAUSE_RESIDUE = 1.0, 0.3  # A clause that leans back by more than this many log-odds is residue.


@dataclass
class Ear:
    graphs: Graphs
    vocabulary: Vocabulary

    def amend(self, opinion: Opinion, sentences: Sequence[Words], sources: np.ndarray | int, target: int) -> Opinion:
        """The critic's opinion of the sentences, with what the ear has to add."""
        distinct: dict[tuple[str, ...], int] = {}  # The rewrites of one sentence share most of their clauses.
        rows = [[distinct.setdefault(tuple(c), len(distinct)) for c in at_every_pause(words)] for words in sentences]
        counts, clauses = np.array(list(map(len, rows))), np.concatenate(rows)
        fits, logits = (values[clauses] for values in self._hear(list(distinct)))
        source = np.broadcast_to(sources, len(sentences)).repeat(counts)
        leaning = logits[np.arange(len(logits)), source] - logits[:, target]
        fit, logits, residue = (
            np.add.reduceat(values, counts.cumsum() - counts) for values in (fits, logits, (leaning - LEANING).clip(0))
        )
        margin = logits[:, target] - np.delete(logits, target, 1).max(1) + opinion.vouched
        return replace(
            opinion,
            margin=SAY * margin + (1 - SAY) * opinion.margin,
            residue=opinion.residue + CLAUSE_RESIDUE * (residue - opinion.vouched).clip(0),
            fit=fit,
        )

    def _hear(self, clauses: list[tuple[str, ...]]) -> tuple[np.ndarray, np.ndarray]:
        """Each clause's fit, and its log-odds of each style."""
        lengths = np.array(list(map(len, clauses)))
        batches, fits, logits = batches_by_length(lengths + 1, BATCH_WORDS), [], []
        for batch in batches:
            # Many a corpus has no protected span, but each has unknown words.
            rows = [self.vocabulary.encode(list(clauses[at]), hidden=[SPAN]) for at in batch]
            ids = pad([[BOUNDARY, *row, BOUNDARY] for row in rows], BOUNDARY)
            foreseen, styles = self.graphs(GRAPH, ids)
            heard = np.arange(foreseen.shape[1]) <= lengths[batch, None]
            fits.append(((foreseen - EXPECTED).clip(max=0) * heard).sum(1))
            logits.append(styles[np.arange(len(batch)), lengths[batch]])
        order = np.concatenate(batches).argsort()
        return np.concatenate(fits)[order], np.concatenate(logits)[order]

    @classmethod
    def load(cls, folder: Path) -> Ear:
        return cls(OnnxGraphs(folder, [GRAPH]), Vocabulary.load(folder))
