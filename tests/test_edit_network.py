"""How the student reads a word of several pieces, and what it remembers."""

from itertools import pairwise

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from retone.methods.edit.learning.imitation import to_remember
from retone.methods.edit.student.encoder import load_encoder
from retone.methods.edit.student.export import export_graph
from retone.methods.edit.student.graphs import OnnxGraphs
from retone.methods.edit.student.memory import ALONE, SLOTS, Memory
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


def remembering(entries, vocabulary):
    memory = Memory(entries, vocabulary, 64).requires_grad_(False)
    memory.vectors.weight[1:] = 1
    return memory


@given(st.lists(st.tuples(st.integers(ALONE, 5), st.integers(0, 5))), st.lists(st.integers(0, 5), min_size=1))
def test_the_memory_gives_a_piece_one_vector_for_each_of_its_entries(entries, pieces):
    expected = [((ALONE, piece) in entries) + ((before, piece) in entries) for before, piece in pairwise([0, *pieces])]
    assert remembering(entries, 6)(torch.tensor([pieces]))[0, :, 0].tolist() == expected


def test_a_phrase_that_shares_a_slot_is_not_taken_for_the_one_that_has_it():
    memory = remembering([(1, 7), (2, 7)], SLOTS)
    assert memory(torch.tensor([[1, 7], [2, 7], [3, 7]]))[:, 1, 0].tolist() == [1, 0, 0]


def test_the_exported_memory_finds_the_same_entries(tmp_path):
    memory = remembering([(250_000 - at, at) for at in range(100)], 250_001)  # Keys past 32 bits.
    pieces = torch.tensor([[249_999, 1, 249_998, 2, 3]])
    export_graph(memory, {"pieces": pieces[:, :3]}, tmp_path / "memory.onnx")
    (found,) = OnnxGraphs(tmp_path, ["memory"])("memory", pieces.numpy())
    assert found[0, :, 0] == pytest.approx([0, 1, 0, 1, 0])


def test_the_memory_is_for_unwritable_words_and_for_neighbours_that_real_pairs_repeat(tiny):
    _, pieces = load_encoder(tiny["edit"]["encoder"], 0)
    real = [Pair(["the", thing, "was", "rude"], ["the", thing, "was", "cold"], 0, 1) for thing in ("staff", "room")]
    made = [Pair(["was", "cold"], ["was", "warm"], 0, 1)] * 2
    ((was,), (rude,)) = map(pieces.of_word, ["was", "rude"])
    assert to_remember(made + real, real, pieces, ["cold", "warm"]) == [(ALONE, rude), (was, rude)]
