"""Beam search over any step function. A beam of one is greedy decoding."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from retone.nn.vocabulary import BOUNDARY

State = tuple[Tensor, ...]  # Each tensor has a row for each hypothesis.
Step = Callable[[Tensor, State], tuple[Tensor, State]]  # Last words -> logits of the next.


def beam_search(step: Step, state: State, beam: int, max_length: int) -> list[list[list[int]]]:
    """For each row of `state`, up to `beam` sentences, the likeliest first. Unfinished ones are dropped."""
    if beam == 1:
        return _greedy(step, state, max_length)
    rows, device = len(state[0]), state[0].device
    finished: list[list[tuple[float, list[int]]]] = [[] for _ in range(rows)]
    alive = torch.arange(rows, device=device)
    scores = torch.zeros(rows, 1, device=device)  # [alive, hypotheses]
    words = torch.full((rows, 1), BOUNDARY, device=device)
    for length in range(1, max_length + 2):
        logits, state = step(words[:, -1], state)
        totals = (scores.view(-1, 1) + logits.float().log_softmax(-1)).view(len(alive), -1)
        first = torch.arange(len(alive), device=device)[:, None] * scores.shape[1]
        scores, choices = totals.topk(min(beam, totals.shape[1]))
        parents, chosen = first + choices // logits.shape[1], choices % logits.shape[1]
        ended = (chosen == BOUNDARY) & scores.isfinite()
        owners = alive[:, None].expand_as(ended)[ended].tolist()
        for owner, score, sentence in zip(
            owners, scores[ended].tolist(), words[parents[ended], 1:].tolist(), strict=True
        ):
            finished[owner].append((score / length, sentence))
        scores = scores.masked_fill(ended, -torch.inf)
        wanted = torch.tensor([len(finished[row]) < beam for row in alive.tolist()], device=device)
        # A full list does not end the search while the likeliest hypothesis is still being written.
        going = scores.isfinite().any(1) & (wanted | ~ended[:, 0])
        if not going.any():
            break
        alive, scores, parents = alive[going], scores[going], parents[going].flatten()
        words = torch.cat([words[parents], chosen[going].view(-1, 1)], 1)
        state = tuple(part[parents] for part in state)
    return [[sentence for _, sentence in sorted(found, reverse=True)[:beam]] for found in finished]


def _greedy(step: Step, state: State, max_length: int) -> list[list[list[int]]]:
    """What a beam of one finds, without the softmax or the scores."""
    rows, device = len(state[0]), state[0].device
    written = np.full((rows, max_length + 1), -1)
    alive, words = np.arange(rows), torch.full((rows,), BOUNDARY, device=device)
    for length in range(max_length + 1):
        logits, state = step(words, state)
        # On a CPU, numpy's argmax is several times as fast as torch's.
        chosen = logits.float().numpy().argmax(1) if logits.is_cpu else logits.argmax(1).cpu().numpy()
        written[alive, length] = chosen
        going = np.flatnonzero(chosen != BOUNDARY)
        if not len(going):
            break
        if len(going) < len(alive):
            alive, kept = alive[going], torch.from_numpy(going).to(device)
            state = tuple(part.index_select(0, kept) for part in state)
        words = torch.from_numpy(chosen[going]).to(device)
    return [[row[: row.index(BOUNDARY)]] if BOUNDARY in row else [] for row in written.tolist()]
