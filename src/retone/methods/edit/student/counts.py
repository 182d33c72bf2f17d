"""What real pairs did in each situation, counted: a phrasebook's two tables."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from retone.methods.edit.student.search import best_of_each
from retone.methods.edit.student.situations import AROUND, Situations, keys_of, with_actions

# A habit is what mostly followed a situation with these traits. A change to either list changes the model format.
HABITS = (
    "behind last_action",
    "here last_action",
    "behind here last_action",
    "behind last_action earlier_action",
    "here ahead last_action",
    "last_word earlier_word last_action",
)
# Company is how often these traits met at all. It speaks of any action, and not only of the commonest.
COMPANY = ("word", "last_word", "word last_word", "word last_word earlier_word", "action", *AROUND)
COMPANY += tuple(f"action {word}" for word in AROUND)
COMMONEST = 4  # How many of a habit's actions are kept.
MOST_HABITS, MOST_COMPANY = 4_000_000, 2_000_000  # Entries, of 8 and 5 bytes. The rarest go.
LOG_UNIT, SHARE_UNIT = 16, 255  # Logs of counts and shares are kept in bytes.
NONE = -1  # No action.


@dataclass
class Counts:
    """The keys are sorted, and a habit's key is repeated for each of its actions."""

    habits: np.ndarray
    actions: np.ndarray
    shares: np.ndarray
    habit_logs: np.ndarray
    company: np.ndarray
    company_logs: np.ndarray

    def habits_in(self, situations: Situations) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """[steps, habits, actions]: the actions and their shares, and [steps, habits]: the log of the habit's count."""
        keys = np.stack([keys_of(situations, traits) for traits in HABITS], 1)
        rows = np.searchsorted(self.habits, keys) + np.arange(COMMONEST)
        found = (self.habits.take(rows, mode="clip") == keys) & (rows < len(self.habits))
        actions, shares, logs = (
            a.take(rows, mode="clip") * found for a in (self.actions, self.shares, self.habit_logs)
        )
        return actions + NONE * ~found, shares / np.float32(SHARE_UNIT), logs[..., 0] / np.float32(LOG_UNIT)

    def company_in(self, situations: Situations, traits: str) -> np.ndarray:
        keys = keys_of(situations, traits)
        rows = np.searchsorted(self.company, keys).clip(max=len(self.company) - 1)
        return self.company_logs[rows] * (self.company[rows] == keys) / np.float32(LOG_UNIT)


def count(situations: Situations, actions: np.ndarray, writable: np.ndarray) -> Counts:
    situations = with_actions(situations, actions, writable)
    habits = [_habit(keys_of(situations, traits), actions, len(writable) - 1) for traits in HABITS]
    keys, usual, times, totals = _commonest(habits, MOST_HABITS)
    company = [np.unique(keys_of(situations, traits), return_counts=True) for traits in COMPANY]
    company_keys, met = _commonest(company, MOST_COMPANY)
    habit_logs, company_logs = ((np.log1p(n) * LOG_UNIT).round().astype(np.uint8) for n in (totals, met))
    shares = (times / (totals + 0.5) * SHARE_UNIT).round().astype(np.uint8)
    return Counts(keys, usual, shares, habit_logs, company_keys, company_logs)


def _habit(keys: np.ndarray, actions: np.ndarray, unwritable: int) -> tuple[np.ndarray, ...]:
    """Each situation's key and commonest actions, with how often each action and the situation came up."""
    both, times = np.unique(keys.astype(np.int64) << 16 | actions, return_counts=True)
    keys, actions = (both >> 16).astype(np.uint32), (both & 0xFFFF).astype(np.uint16)
    groups = np.unique(keys, return_inverse=True)[1]
    kept = best_of_each(groups, times * (actions != unwritable), COMMONEST)
    kept = kept[actions[kept] != unwritable]
    return keys[kept], actions[kept], times[kept], np.bincount(groups, times)[groups[kept]]


def _commonest(tables: Sequence[tuple[np.ndarray, ...]], most: int) -> list[np.ndarray]:
    """One table, sorted by its first column, of the rows with the most in its last. Earlier tables win ties."""
    columns = list(map(np.concatenate, zip(*tables, strict=True)))
    kept = np.argsort(-columns[-1], stable=True)[:most]
    kept = kept[np.argsort(columns[0][kept], stable=True)]
    return [column[kept] for column in columns]
