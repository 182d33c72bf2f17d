import numpy as np
import pytest
import torch
import toy

import retone
from retone.methods.deepstyle import graph
from retone.methods.deepstyle.network import Generator
from retone.methods.deepstyle.settings import Settings
from retone.methods.seq2seq.network import HIDDEN
from retone.nn.batching import Encoded

CORPUS = Encoded.of([[[0, 1, 2]] * 2_000, [[0, 3]] * 3_000])  # Word 4 is unused; nodes 5 and 6 are the labels.


def edges(alpha):
    return graph.build(CORPUS, 5, alpha, np.random.default_rng(0))


@pytest.mark.parametrize("alpha", [0, 0.3, 1])
def test_words_are_tied_to_their_label_and_with_chance_alpha_to_each_other(alpha):
    weights = edges(alpha).toarray()
    assert (weights == weights.T).all()
    assert weights[5:, :5].tolist() == [[2_000, 2_000, 2_000, 0, 0], [3_000, 0, 0, 3_000, 0]]
    assert weights[[0, 0, 1, 0], [1, 2, 2, 3]] / [2_000, 2_000, 2_000, 3_000] == pytest.approx([alpha] * 4, abs=0.03)
    assert weights[1, 3] == weights[5, 6] == 0


def test_walks_start_from_every_linked_node_and_follow_edges_by_weight():
    weights, walks = edges(0.3).toarray(), graph.walk(edges(0.3), 2_000, 6, np.random.default_rng(0))
    assert walks.shape == (6 * 2_000, 6)
    assert set(walks[:, 0]) == {0, 1, 2, 3, 5, 6}
    assert weights[walks[:, :-1], walks[:, 1:]].all()
    taken = np.bincount(walks[:, 1:][walks[:, :-1] == 0], minlength=7)
    assert taken / taken.sum() == pytest.approx(weights[0] / weights[0].sum(), abs=0.02)


def test_the_graph_finds_the_words_that_bear_a_style(trained):
    words, vectors, labels, leans = trained("deepstyle").method.embeddings()
    assert vectors.shape == (len(words), labels.shape[1])
    for style, name in enumerate(["negative", "positive"]):
        assert {words[at] for at in np.argsort(-leans[style])[:5]} == set(toy.WORDS[name])


def test_attention_is_over_the_words_as_the_encoder_groups_them(trained):
    method = trained("deepstyle", "zh").method
    words, weights = method.attention(list("质量很差"))
    assert words[0] == "质量"
    assert weights.shape == (1, 4, len(words), len(words))
    assert np.allclose(weights.sum(-1), 1)
    with pytest.raises(retone.RetoneError, match="1 to 255 words"):
        method.attention(["a"] * 300)


@pytest.mark.parametrize("encoder", ["transformer", "rnn", "lstm", "gru"])
def test_every_encoder_reads_a_run_of_hidden_words_as_one_gap_and_ignores_padding(encoder):
    torch.manual_seed(0)
    network = Generator(Settings(width=16, layers=2, encoder=encoder), 10, 2).eval()

    def outputs(*rows):
        state = network.start(torch.tensor(rows), network.labels(torch.zeros(len(rows), dtype=torch.long)))
        return network.decode(network.teacher(torch.tensor([[4, 5]] * len(rows))), state)[0][0]

    alone = outputs([4, HIDDEN, 5])
    assert torch.allclose(alone, outputs([4, HIDDEN, HIDDEN, HIDDEN, 5], [4, 5, 6, 7, 8]), atol=1e-5)
    assert not torch.allclose(alone, outputs([4, HIDDEN, 6]), atol=1e-5)


def test_the_papers_form_hides_nothing_and_so_copies(tiny, tmp_path):
    settings = tiny["deepstyle"] | {"markers": "none", "embeddings": "random", "encoder": "gru", "epochs": 3}
    model = retone.train(toy.english(), tmp_path / "m", method="deepstyle", settings=settings)
    assert model.config.scores["rebuilt exactly"] > 60
    with pytest.raises(retone.RetoneError, match="Only a Transformer"):
        model.method.attention(["the", "soup"])
