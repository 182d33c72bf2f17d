"""Beam search over any step function. A beam of one is greedy decoding."""

from collections.abc import Callable

import torch
from torch import Tensor

from retone.nn.vocabulary import BOUNDARY

State = tuple[Tensor, ...]  # Each tensor has a row for each hypothesis.
Step = Callable[[Tensor, State], tuple[Tensor, State]]  # Last words -> logits of the next.


def beam_search(step: Step, state: State, beam: int, max_length: int) -> list[list[list[int]]]:
    """For each row of `state`, up to `beam` sentences, the likeliest first. Unfinished ones are dropped."""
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
