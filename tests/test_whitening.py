import shutil

import numpy as np
import pytest
import torch
import toy

import retone
from retone.methods.whitening.algebra import Style, affine_map
from retone.methods.whitening.network import Autoencoder
from retone.methods.whitening.settings import Settings


def cloud(seed, count=20_000, width=8):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(count, width)) @ (np.eye(width) + 0.2 * rng.normal(size=(width, width))) + rng.normal(
        size=width
    )


def test_one_pass_over_batches_gives_the_mean_and_covariance():
    vectors = cloud(0) + 100
    style = Style.of(np.array_split(vectors, 7))
    assert np.allclose(style.mean, vectors.mean(0))
    assert np.allclose(style.covariance, np.cov(vectors.T), atol=1e-5)


@pytest.mark.parametrize("seed", range(3))
def test_whitened_vectors_have_identity_covariance_and_stylized_ones_the_targets(seed):
    source, target = cloud(seed), cloud(seed + 10)
    white = Style.of([source]).whiten(source)
    assert np.allclose(white.mean(0), 0)
    assert np.allclose(np.cov(white.T), np.eye(8), atol=5e-3)
    stylized = Style.of([target]).stylize(white)
    assert np.allclose(stylized.mean(0), target.mean(0))
    assert np.allclose(np.cov(stylized.T), np.cov(target.T), atol=5e-3)


def test_whitening_is_zca():
    style = Style.of([cloud(0)])
    matrix = style.whiten(style.mean + np.eye(8))
    assert np.allclose(matrix, matrix.T)


def test_the_transfer_is_one_affine_map():
    vectors, source, target = cloud(0), Style.of([cloud(0)]), Style.of([cloud(1)])
    matrix, offset = affine_map(source, target)
    assert np.allclose(vectors @ matrix + offset, target.stylize(source.whiten(vectors)))


def test_fewer_vectors_than_dimensions_do_not_blow_up():
    assert np.abs(Style.of([cloud(0, count=5, width=50)]).whiten(cloud(0, count=50, width=50))).max() < 20


def test_the_classifier_is_the_papers_outer_product():
    network, codes = Autoencoder(Settings(width=8), words=10, styles=2), torch.randn(3, 16)
    torch.nn.init.normal_(network.forms)
    outer = (codes[:, :, None] * codes[:, None]).flatten(1)
    assert torch.allclose(
        network.classify(codes).softmax(1)[:, 1], (outer @ network.forms.flatten() / 4).sigmoid(), atol=1e-5
    )


@pytest.mark.parametrize("change", [{"cell": "gru"}, {"cell": "bigru"}, {"attention": True}, {"alpha": 0, "gain": 1}])
def test_each_variant_learns_to_rebuild_and_decodes_with_a_beam(tmp_path, tiny, change):
    settings = tiny["whitening"] | {"marker_noise": 0} | change
    model = retone.train(toy.english(), tmp_path / "m", method="whitening", settings=settings)
    assert model.config.scores["rebuilt exactly"] > 40
    assert model.rewrite("the food was bad .", to="positive", strength=0, beam=3) == "the food was bad ."
    assert bool(model.method.network.forms.any()) == ("alpha" not in change)


def test_add_style_registers_a_style_without_training(trained, tmp_path, cli):
    folder = shutil.copytree(trained("whitening").folder, tmp_path / "m")
    examples = [text for text in toy.english(2_000, seed=7)["positive"] if text.endswith("!")]
    cli("add-style", folder, toy.write(tmp_path, {"loud": examples}) / "loud.txt")
    model = retone.load(folder)
    assert model.styles == ["negative", "positive", "loud"]
    assert (folder / "autoencoder.safetensors").read_bytes() == (
        trained("whitening").folder / "autoencoder.safetensors"
    ).read_bytes()
    texts = ["the food was bad .", "the soup was cold .", "the staff was rude .", "the room was dirty ."]
    assert sum(text.endswith("!") for text in model.rewrite(texts, to="loud")) >= 2
    with pytest.raises(retone.RetoneError, match="already has a style 'loud'"):
        retone.add_style(folder, examples, "loud")
    with pytest.raises(retone.RetoneError, match="Only a whitening model"):
        retone.add_style(trained("edit").folder, examples, "loud")
