import copy
from dataclasses import replace

import numpy as np
import pytest
from matplotlib.image import imread
from scipy.linalg import sqrtm
from typer.testing import CliRunner

from retone import RetoneError
from retone.cli import app
from retone.evaluation.plots import attention, canvas, eigenvectors, embeddings
from retone.methods.whitening.algebra import Style

# Matplotlib warns whenever it draws a box in place of a glyph.
pytestmark = pytest.mark.filterwarnings("error:Glyph")


def inspect(*arguments):
    return CliRunner().invoke(app, ["inspect", *map(str, arguments)], catch_exceptions=False).stdout


def random_style(rng, width=60):
    return Style.of([rng.normal(size=(400, width)) * np.linspace(3, 0.1, width) + rng.normal()])


def test_eigenvectors_are_the_largest_and_point_the_same_way():
    rng = np.random.default_rng(0)
    styles = [random_style(rng) for _ in range(3)]
    vectors = eigenvectors.aligned_eigenvectors(styles)
    for style, basis in zip(styles, vectors, strict=True):
        largest = np.linalg.eigvalsh(style.covariance)[::-1][:50]
        assert style.covariance @ basis == pytest.approx(basis * largest)
        assert ((basis * vectors[0]).sum(0) > 0).all()


def test_the_distance_is_frechets():
    rng = np.random.default_rng(0)
    one, other = random_style(rng), random_style(rng)
    _, pair, shifted, _ = eigenvectors.distances(list("abc"), [one, other, replace(one, mean=one.mean + 0.5)])
    shapes = np.trace(one.covariance + other.covariance - 2 * sqrtm(one.covariance @ other.covariance)).real
    assert float(pair[1]) == pytest.approx(np.sqrt(((one.mean - other.mean) ** 2).sum() + shapes), abs=0.001)
    assert shifted == ["a and c", f"{15**0.5:.3f}", f"{15**0.5:.3f}", "0.000"]


def test_any_label_is_drawn_as_text(tmp_path):
    names = ["积极", "負面", r"$\frac$", "_é", "\U0001f9cb", "ไทย", "seventh"]
    rng = np.random.default_rng(0)
    with canvas.style():
        assert [canvas.legible(name) for name in names[:5]] == [*names[:4], "U+1F9CB"]
        canvas.save(eigenvectors.figure(names, [random_style(rng, 8) for _ in names]), tmp_path / "styles.png")
        canvas.save(attention.figure(names, rng.random((1, 2, 7, 7))), tmp_path / "words.png")


def test_a_whitening_model_gives_heat_maps_and_distances(trained, tmp_path):
    printed = inspect(trained("whitening").folder, "--plots", tmp_path / "new")
    assert imread(tmp_path / "new" / "eigenvectors.png").std() > 0.1
    distance = printed.split("negative and positive: ")[1].split()[0]
    assert (
        float(distance) > 0
        and f"| negative and positive | {distance} |" in (tmp_path / "new" / "distances.md").read_text()
    )


def test_deepstyle_models_share_one_figure_and_each_shows_its_attention(trained, tmp_path):
    folder = trained("deepstyle", "zh").folder
    printed = inspect(folder, folder, "--plots", tmp_path, "--sentence", "这个質量很差！")
    assert {file.name for file in tmp_path.iterdir()} == {"embeddings.png", "attention-1.png", "attention-2.png"}
    shares = dict(line.strip().split(": ") for line in printed.split("Share of the attention\n")[-1].splitlines())
    assert "质量" in shares and sum(float(share[:-1]) for share in shares.values()) == pytest.approx(100, abs=0.5)


def test_words_take_their_styles_colour_and_panels_say_what_differs(trained):
    model = trained("deepstyle")
    projection = embeddings.project(model)
    styles = dict(zip(projection.words, projection.styles, strict=True))
    assert [styles[word] for word in ("awful", "excellent", "the")] == [0, 1, embeddings.PLAIN]
    assert projection.variance[0] >= projection.variance[1] > 0

    other = copy.copy(model)
    other.config = model.config.model_copy(update={"settings": model.config.settings | {"alpha": 0.987}})
    assert embeddings.titles([model, other])[1] == "alpha=0.987"
    assert embeddings.titles([model]) == ["deepstyle-en"]


def test_a_figure_that_a_model_cannot_give_is_refused(trained, tmp_path):
    with pytest.raises(RetoneError, match="sentiment-en is edit"):
        inspect("sentiment-en", "--plots", tmp_path)
    with pytest.raises(RetoneError, match="deepstyle model's self-attention"):
        inspect(trained("whitening").folder, "--sentence", "bad food")
    with pytest.raises(RetoneError, match="1 to 60 words"):
        inspect(trained("deepstyle").folder, "--plots", tmp_path, "--sentence", " ")
    assert not list(tmp_path.iterdir())
