import numpy as np
import pytest
import torch
import toy

from retone import methods
from retone.corpus.read import read_corpus
from retone.methods.adaptive_embedding.network import Autoencoder
from retone.methods.delete_only.markers import Markers
from retone.methods.delete_retrieve.library import Library
from retone.methods.seq2seq.network import HIDDEN, keep_only
from retone.nn.vocabulary import BOUNDARY, Vocabulary
from retone.training import prepare

STYLES = [
    [text.split() for text in ["it was awful", "it was not good", "it was <number> short"] * 30],
    [text.split() for text in ["it was good", "not awful it was", "it was good today"] * 30],
]


def marked(text, style, strength=1, **settings):
    markers = Markers.learn(STYLES, methods.parse_settings("delete-only", settings))
    vocabulary = Vocabulary.learn([words for sentences in STYLES for words in sentences], 100, 1)
    found = markers.find(
        torch.tensor([vocabulary.encode(text.split())]), torch.tensor([style]), vocabulary.words, strength
    )
    return " ".join(word for word, mark in zip(text.split(), found[0], strict=True) if mark)


def test_markers_are_the_phrases_that_one_style_alone_uses():
    assert marked("today it is not good", 0) == "not good"
    assert marked("today it is not good", 1) == "today"
    assert marked("today it is not good", 0, strength=0.5) == marked("today it is not good", 0, threshold=40) == ""
    assert marked("it was good today", 1) == "was good today"
    assert marked("it was good today", 1, shortest_markers=False) == "it was good today"


def test_a_protected_span_is_never_deleted_as_a_marker():
    assert marked("<number> short", 0) == "short"


def test_kept_words_move_to_the_front():
    words, lengths = keep_only(torch.tensor([[4, 5, 6], [7, 8, 9]]), torch.tensor([[1, 0, 1], [0, 0, 0]]).bool())
    assert words.tolist() == [[4, 6, BOUNDARY], [BOUNDARY, HIDDEN, HIDDEN]]
    assert lengths.tolist() == [3, 1]


def test_retrieval_goes_by_rare_content_words_and_the_language_model_by_word_order():
    sentences = np.array([[4, 5, 9], [4, 6, 9], [4, 7, 0], [4, 8, 6]])
    library = Library(sentences, (sentences == 9) | (np.arange(4) == 3)[:, None] & (sentences == 6), 10)
    queries = np.array([[4, 6, 9], [7, 4, 5]])
    assert library.nearest(queries, np.isin(queries, [9, 5]), 1).tolist() == [[1], [2]]
    seen, shuffled = library.fluency([[4, 5, 9], [9, 5, 4]])
    assert seen > shuffled
    assert not len(library.fluency([]))


def test_the_transformer_decoder_gives_the_same_word_by_word_as_all_at_once():
    torch.manual_seed(0)
    network = Autoencoder(methods.parse_settings("adaptive-embedding", {"width": 16}), 10, 2)
    words = torch.randint(4, 10, (3, 5))
    inputs, state = network.teacher(words), network.start(network.encode(words))
    for at, expected in enumerate(network.decode(inputs, state)[0].unbind(1)):
        output, state = network.decode(inputs[:, at : at + 1], state)
        assert torch.allclose(output[:, 0], expected, atol=1e-5)


@pytest.mark.parametrize(("method", "judge"), [("cross-align", "discriminators"), ("style-embedding", "classifier")])
def test_the_adversarial_term_moves_the_encoder_and_leaves_its_judge_alone(method, judge, tiny, monkeypatch):
    monkeypatch.setattr("retone.methods.cross_align.training.TRUSTED", 10)
    corpus, gradients = read_corpus(toy.english(50)), []
    for weight in (0, 5):
        settings = methods.parse_settings(method, tiny[method] | {"adversary": weight})
        task = methods.module(method, "training").Training(prepare(corpus, settings), settings, 0)
        task.loss(task.batches(np.random.default_rng(0))[0]).backward()
        parts = task.network.encoder, getattr(task.network, judge)
        gradients.append([torch.cat([p.grad.flatten() for p in part.parameters()]) for part in parts])
    assert [torch.equal(*pair) for pair in zip(*gradients, strict=True)] == [False, True]
