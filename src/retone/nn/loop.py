"""The one training loop. It asks a task for batches and their loss, and sees to everything else."""

import math
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, islice
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from retone.console import note, progress
from retone.nn.device import mixed_precision, pick_device
from retone.run import Run

CHECKPOINT_SECONDS, SAVING_SHARE = 20, 0.02  # Checkpoints come less often where they would take more of the time.
WARM_UP, DECAY = 0.03, 0.6  # The first and the last shares of training.
# With patience, training has no known end: the rate stays level, and dev is scored by the epoch.
PATIENT_WARM_UP, PATIENT_CHECKS = 200, 4  # Steps; checks in each epoch.
PROGRESS = 0.98  # A check must bring the dev loss under this share of its best to count as progress.


class Task(ABC):
    network: nn.Module

    @abstractmethod
    def batches(self, rng: np.random.Generator) -> Sequence[Any]:
        """One epoch."""

    @abstractmethod
    def loss(self, batch: Any) -> Tensor: ...

    @abstractmethod
    def dev_loss(self) -> float:
        """The weights with the lowest are kept."""

    def samples(self) -> list[str]:
        """A few rewrites to show."""
        return []

    def parameter_groups(self) -> list[dict[str, Any]]:
        """A group's "pace" scales its learning rate."""
        return [{"params": list(self.network.parameters())}]

    @property
    def device(self) -> torch.device:
        return next(self.network.parameters()).device


def linear_decay(done: float) -> float:
    return min(1, (1 - done) / DECAY)


def exponential_decay(done: float) -> float:
    return 0.05**done


@dataclass(frozen=True)
class Plan:
    name: str
    epochs: float
    learning_rate: float
    time_share: float = 1.0  # With --minutes: the share of the time left that this may take.
    default_steps: int | None = None  # Without --minutes: a cap that keeps large corpora affordable.
    checks: int = 5  # How often to score on dev.
    steps: int | None = None  # A cap that always holds, in place of the default one.
    patience: int | None = None  # Stop after so many checks in a row with no progress.
    decay: Callable[[float], float] = linear_decay


@dataclass
class _Position:
    step: int = 0
    done: float = 0.0
    seconds: float = 0.0
    allowed_seconds: float = math.inf
    best_loss: float = math.inf
    idle_checks: int = 0


def optimizer_for(task: Task) -> torch.optim.Optimizer:
    return torch.optim.AdamW(task.parameter_groups(), betas=(0.9, 0.98), weight_decay=0.01, fused=True)


def fit(task: Task, plan: Plan, run: Run) -> None:
    """Train the task's network, going on from the run's checkpoint if there is one."""
    device = pick_device(run.device)
    network = task.network.to(device)
    optimizer = optimizer_for(task)
    at, best = _Position(allowed_seconds=run.seconds(plan.time_share)), _weights(network)
    checkpoint = run.folder / f"{plan.name}.pt"
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location="cpu", weights_only=True)
        network.load_state_dict(saved["network"])
        optimizer.load_state_dict(saved["optimizer"])
        at, best = _Position(**saved["position"]), saved["best"]
        note(f"{plan.name}: resuming at {min(at.done, 1):.0%}.")

    epoch = len(task.batches(np.random.default_rng(run.seed)))
    open_ended = run.minutes is not None or plan.patience
    steps = math.ceil(min(plan.epochs * epoch, plan.steps or (not open_ended and plan.default_steps) or math.inf))
    batches = islice(_epochs(task, run.seed), at.step, None)
    started, save_at = time.monotonic() - at.seconds, time.monotonic() + CHECKPOINT_SECONDS
    with progress(plan.name) as show:
        while at.done < 1:
            # Seeding each step makes a resumed run equal to an unbroken one.
            torch.manual_seed(run.seed * 1_000_003 + at.step)
            step(task, next(batches), optimizer, plan.learning_rate * _pace(plan, at, steps))
            at.step, at.seconds, before = at.step + 1, time.monotonic() - started, at.done
            at.done = min(1, max(at.step / steps, at.seconds / max(at.allowed_seconds, 1e-3)))
            show(at.done)
            checking = int(at.done * plan.checks) > int(before * plan.checks)
            if plan.patience:
                checking = at.done == 1 or at.step % math.ceil(epoch / PATIENT_CHECKS) == 0
            if checking:
                loss = _check(task, plan, at.done)
                at.idle_checks = 0 if loss < at.best_loss * PROGRESS else at.idle_checks + 1
                if loss < at.best_loss:
                    at.best_loss, best = loss, _weights(network)
                if at.idle_checks == plan.patience:
                    at.done = 1
            if checking or time.monotonic() > save_at:
                saving = time.monotonic()
                state = {"network": network.state_dict(), "optimizer": optimizer.state_dict(), "best": best}
                with run.saving(checkpoint.name) as draft:
                    torch.save({**state, "position": vars(at)}, draft)
                save_at = saving + max(CHECKPOINT_SECONDS, (time.monotonic() - saving) / SAVING_SHARE)
    network.load_state_dict(best)
    network.eval()
    run.steps += at.step


def _pace(plan: Plan, at: _Position, steps: int) -> float:
    """The share of the learning rate to use now."""
    if plan.patience:
        return min((at.step + 1) / PATIENT_WARM_UP, 1)
    return min((at.done + 1 / steps) / WARM_UP, plan.decay(at.done))


def _epochs(task: Task, seed: int) -> Iterator[Any]:
    for epoch in count():
        yield from task.batches(np.random.default_rng([seed, epoch]))


def step(task: Task, batch: Any, optimizer: torch.optim.Optimizer, learning_rate: float) -> None:
    for group in optimizer.param_groups:
        group["lr"] = learning_rate * group.get("pace", 1)
    if not task.network.training:
        task.network.train()
    with mixed_precision(task.device):
        loss = task.loss(batch)
    optimizer.zero_grad()
    loss.backward()
    nn.utils.clip_grad_norm_(task.network.parameters(), 1.0, foreach=True)
    optimizer.step()


@torch.no_grad()
def _check(task: Task, plan: Plan, done: float) -> float:
    task.network.eval()
    with mixed_precision(task.device):
        loss = task.dev_loss()
    note("\n  ".join([f"{plan.name}: {done:.0%}, dev loss {loss:.3f}", *task.samples()]))
    return loss


def _weights(network: nn.Module) -> dict[str, Tensor]:
    return {name: tensor.detach().to("cpu", copy=True) for name, tensor in network.state_dict().items()}
