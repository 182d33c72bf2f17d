"""How the student reads a word of several pieces."""

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from retone.methods.edit.learning.imitation import new_student
from retone.methods.edit.student.encoder import load_encoder
from retone.methods.edit.student.network import _by_words
from retone.methods.edit.teaching.lessons import Pair
from retone.nn.batching import pad


@given(st.lists(st.lists(st.integers(1, 4), min_size=1, max_size=6), min_size=1, max_size=3))
def test_a_word_is_read_from_all_its_pieces_and_no_others(sentences):
    """Each sentence is given as the number of pieces in each of its words."""
    sizes = [[1, *words, 1] for words in sentences]
    firsts = torch.from_numpy(pad([[sum(row[:at]) for at in range(len(row))] for row in sizes]))
    states = torch.rand(len(sizes), max(map(sum, sizes)), 2, generator=torch.Generator().manual_seed(0))
    for row, own, found in zip(sizes, states, _by_words(states, firsts), strict=True):
        expected = torch.stack([word.sum(0) / len(word) ** 0.5 for word in own[: sum(row)].split(row)])
        assert found[: len(row)].numpy() == pytest.approx(expected.numpy(), abs=1e-5)


def test_the_student_has_a_memory_for_words_that_it_replaces_and_cannot_write(tiny):
    encoder, pieces = load_encoder(tiny["edit"]["encoder"], 0)
    pairs = [Pair(["the", old], ["the", new], 0, 1) for old, new in (("rude", "cold"), ("cold", "warm"))]
    memory = new_student(encoder, pieces, pairs, ["cold", "warm"], 2, 16, 0, 0.0).reader.memory
    assert memory.rows.nonzero().ravel().tolist() == pieces.of_word("rude")
