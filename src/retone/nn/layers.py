"""Recurrent and Transformer blocks."""

from functools import cache
from typing import Any

import torch
from torch import Tensor, nn

HEADS = 4
MAX_POSITIONS = 256


def recurrent(kind: type[nn.RNNBase], inputs: int, width: int, **options: Any) -> nn.RNNBase:
    cell = kind(inputs, width, batch_first=True, **options)  # type: ignore[arg-type]
    if kind is not nn.RNN:
        # The second gate is the LSTM's forget gate and the GRU's update gate: start by remembering.
        cell.get_parameter("bias_ih_l0").data.split(width)[1].fill_(1)
    return cell


def unroll(cell: nn.RNNBase, inputs: Tensor, *state: Tensor) -> tuple[Tensor, tuple[Tensor, ...]]:
    """The outputs, and the last state. A state is [batch, width] for each direction, hidden before cell."""
    if inputs.is_cuda and torch.is_autocast_enabled("cuda"):
        # Under autocast cuDNN computes in fp16, in which small gradients vanish.
        with torch.autocast("cuda", enabled=False):
            return unroll(cell, inputs.float(), *(part.float() for part in state))
    hidden = tuple(part[None].contiguous() for part in state)
    outputs, last = cell(inputs, hidden if len(hidden) > 1 else next(iter(hidden), None))
    return outputs, tuple(direction for part in (last if isinstance(last, tuple) else [last]) for direction in part)


def frozen(module: nn.Module, *inputs: Tensor) -> Tensor:
    """Call a module so that gradients reach its inputs but not its weights, as an adversary's must not."""
    return torch.func.functional_call(module, {name: p.detach() for name, p in module.named_parameters()}, inputs)


@cache
def positions(width: int, device: torch.device) -> Tensor:
    """[MAX_POSITIONS, width] sinusoids. The longest wave suits sentences, not documents."""
    angles = torch.arange(MAX_POSITIONS)[:, None] * torch.logspace(0.3, -2, width // 2)
    return torch.cat([angles.sin(), angles.cos()], 1).to(device)


def attention_weights(queries: Tensor, keys: Tensor, blocked: Tensor | None = None) -> Tensor:
    scores = queries @ keys.mT * queries.shape[-1] ** -0.5
    return (scores if blocked is None else scores.masked_fill(blocked, -torch.inf)).softmax(-1)


class TransformerLayer(nn.Module):
    """Self-attention and a feed-forward block, each normalized first."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.attending = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.mixing = nn.Linear(width, width)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.ReLU(), nn.Linear(2 * width, width)
        )

    def forward(
        self, states: Tensor, blocked: Tensor | None = None, past: Tensor | None = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        """The new states, the weights [batch, heads, queries, keys], and the keys and values to pass as `past`."""
        heads = self.attending(states).unflatten(2, (3, HEADS, -1)).permute(0, 2, 3, 1, 4)
        queries, seen = heads.split([1, 2], 1)
        seen = seen if past is None else torch.cat([past, seen], 3)
        keys, values = seen.unbind(1)
        weights = attention_weights(queries.squeeze(1), keys, blocked)
        states = states + self.mixing((weights @ values).transpose(1, 2).flatten(2))
        return states + self.feed_forward(states), weights, seen
