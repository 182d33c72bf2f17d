from types import SimpleNamespace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from retone.nn import loop
from retone.nn.batching import Encoded, batches_by_length
from retone.nn.decoding import beam_search
from retone.nn.loop import Plan, Task, fit
from retone.nn.vocabulary import SPECIAL, UNKNOWN, Vocabulary
from retone.nn.words import sampled_cross_entropy
from retone.run import Run


@given(st.lists(st.integers(1, 30), max_size=60), st.integers(1, 100), st.booleans())
def test_batches_hold_everything_once_and_within_budget(lengths, budget, exact):
    batches = batches_by_length(lengths, budget, np.random.default_rng(0), exact=exact)
    assert sorted(at for batch in batches for at in batch) == list(range(len(lengths)))
    for batch in batches:
        sizes = [lengths[at] for at in batch]
        assert len(sizes) == 1 or len(sizes) * max(sizes) <= budget
        assert not exact or len(set(sizes)) == 1


@given(st.lists(st.sampled_from(["a", "b", "rare", "odd"]), min_size=1), st.lists(st.sampled_from([UNKNOWN, 4, 5])))
def test_unknown_words_are_neither_lost_nor_invented(source, output):
    vocabulary = Vocabulary([*SPECIAL, "a", "b"])
    decoded = vocabulary.decode(output, source, vocabulary.encode(source))
    assert [word for word in decoded if word not in "ab"] == [word for word in source if word not in "ab"]


def test_a_beam_finds_what_greedy_decoding_misses():
    # After the likelier first word, 1, nothing is likely; after 2, the end is.
    table = torch.tensor([[0.0, 0.55, 0.45, 0.0], [0.3, 0.1, 0.25, 0.35], [1.0, 0, 0, 0], [1.0, 0, 0, 0]]).log()

    def decode(beam):
        return beam_search(lambda words, state: (table[words], state), (torch.zeros(2, 1),), beam, 5)

    assert decode(1) == [[[1, 3]]] * 2
    assert [found[0] for found in decode(2)] == [[2]] * 2


def test_the_sampled_softmax_estimates_the_full_one():
    torch.manual_seed(0)
    states, vectors, bias, targets = (
        torch.randn(50, 8),
        torch.randn(3_000, 8) / 3,
        torch.randn(3_000) / 3,
        torch.arange(50),
    )
    full = torch.nn.functional.cross_entropy(states @ vectors.T + bias, targets, reduction="sum")
    assert abs(sampled_cross_entropy(states, targets, vectors, bias) / full - 1) < 0.01


def test_greedy_decoding_gives_up_on_a_row_that_never_ends():
    def step(words, state):
        (left,) = state
        return torch.stack([(left == 0).float(), torch.full_like(left, 0.5)], 1), (left - 1,)

    assert beam_search(step, (torch.tensor([2.0, 9, 0, 5]),), 1, 5) == [[[1, 1]], [], [[]], [[1] * 5]]


@given(st.lists(st.lists(st.lists(st.integers(0, 9), min_size=1, max_size=5), min_size=1), min_size=1, max_size=3))
def test_encoded_batches_give_back_every_sentence_with_its_style(styles):
    encoded = Encoded.of(styles)
    taken = [zip(*(part.tolist() for part in encoded.take(batch)), strict=True) for batch in encoded.batches(8)]
    expected = [(words, style) for style, sentences in enumerate(styles) for words in sentences]
    assert sorted(pair for batch in taken for pair in batch) == sorted(expected)
    assert encoded.counts(10).sum(1).tolist() == [sum(map(len, sentences)) for sentences in styles]


class Scripted(Task):
    """Four steps an epoch, and dev losses as they are given."""

    def __init__(self, losses):
        self.network, self.losses = torch.nn.Linear(1, 1), iter(losses)

    def batches(self, rng):
        return range(4)

    def loss(self, batch):
        return self.network.bias.sum()

    def dev_loss(self):
        return next(self.losses, 1.0)


@pytest.mark.parametrize(
    ("limits", "minutes", "steps"),
    [
        ({"default_steps": 3}, None, 3),
        ({"default_steps": 3}, 5, 20),
        ({"default_steps": 3, "steps": 7}, 5, 7),
        ({"default_steps": 3, "patience": 2}, None, 6),
    ],
)
def test_what_ends_a_run(tmp_path, limits, minutes, steps):
    run = Run(tmp_path, minutes=minutes)
    fit(Scripted([9, 8, 8.5, 7, 6.99, 7.5, 1]), Plan("test", 5, 0.1, **limits), run)
    assert run.steps == steps


@pytest.mark.parametrize(("cost", "saved_after"), [(0, [3, 6, 9, 12, 15, 16]), (1, [3, 8, 13, 16])])
def test_checkpoints_that_are_slow_to_write_come_less_often(tmp_path, monkeypatch, cost, saved_after):
    clock, saved, real_save = [], [], torch.save

    def save(state, path):
        clock.append(cost)
        saved.append(state["position"]["step"])
        real_save(state, path)

    monkeypatch.setattr(loop, "time", SimpleNamespace(monotonic=lambda: sum(clock)))
    monkeypatch.setattr(loop, "step", lambda *_: clock.append(10))
    monkeypatch.setattr(torch, "save", save)
    fit(Scripted([]), Plan("test", 4, 0.1, checks=1), Run(tmp_path))
    assert saved == saved_after
