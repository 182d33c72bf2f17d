import json
import shutil

import pytest
import toy
from filelock import FileLock
from typer.testing import CliRunner

from retone import RetoneError, api
from retone.cli import app
from retone.evaluation import scorer
from retone.evaluation.benchmark import plan
from retone.evaluation.evaluate import evaluate

TEST = toy.english(20, seed=1, parallel=True)
PERFECT = {"negative-to-positive": TEST["positive"], "positive-to-negative": TEST["negative"]}
SMALL = ["--set", "width=16", "--set", "epochs=1", "--set", "gain=1", "--strengths", "0,1"]
TWO = ["--methods", "whitening", "--variant", "<b>GRU</b> | small: whitening cell=gru seed=3", *SMALL]
QUICK = ["--judge", "textcnn", "--no-perplexity"]


def benchmark(corpus, out, *arguments):
    return CliRunner().invoke(app, ["benchmark", str(corpus), "--out", str(out), *arguments], catch_exceptions=False)


def names(methods, variants=(), shared=None, **sweeps):
    return [recipe.name for recipe in plan.plan(plan.variants(methods, variants), shared or {}, sweeps)]


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    toy.write(folder / "train", toy.english(100))
    toy.write(folder / "test", TEST)
    toy.write(folder / "references", {f"{name}.0": lines for name, lines in PERFECT.items()})
    toy.write(folder / "peers" / "perfect", PERFECT)
    toy.write(folder / "peers" / "one-way", {"negative-to-positive": TEST["positive"]})
    return folder


@pytest.fixture(scope="module")
def first_stage(corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("benchmark")
    benchmark(corpus, folder, *TWO, "--no-score")
    return folder


@pytest.fixture
def out(first_stage, tmp_path, monkeypatch):
    """A copy of the first stage's folder. Nothing can be trained any more."""
    monkeypatch.delattr(api, "train")
    return shutil.copytree(first_stage, tmp_path / "out")


def test_a_grid_goes_to_the_runs_that_have_its_settings_and_do_not_fix_them():
    assert names("edit,whitening", ["mine: whitening cell=gru"], cell=["lstm", "gru"], attention=["0", "1"]) == [
        "edit",
        "whitening cell=lstm attention=0",
        "whitening cell=lstm attention=1",
        "whitening cell=gru attention=0",
        "whitening cell=gru attention=1",
        "mine attention=0",
        "mine attention=1",
    ]
    variants = plan.variants(None, ["a b: whitening width=8 minutes=2", "A/B: whitening"])
    own, shared = plan.plan(variants, {"width": "16", "minutes": 5}, {})
    assert (own.settings, own.minutes, shared.settings, shared.minutes) == ({"width": 8}, 2, {"width": 16}, 5)
    assert own.slug != shared.slug and "/" not in shared.slug


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: names("whitenin"), "Did you mean 'whitening'"),
        (lambda: names("whitening", widht=["8"]), "Did you mean 'width'"),
        (lambda: names("whitening", width=["8", "wide"]), "width=wide"),
        (lambda: names("whitening", minutes=["0"]), "Bad minutes"),
        (lambda: names(None, ["whitening width=8"]), "NAME: METHOD"),
        (lambda: names("edit", ["edit: whitening"]), "Two runs are named"),
        (lambda: plan.strengths("1,3"), "from 0 to 2"),
    ],
)
def test_mistakes_are_named_before_anything_is_trained(mistake, message):
    with pytest.raises(RetoneError, match=message):
        mistake()


def test_records_alone_are_scored_as_evaluate_would_and_only_once(corpus, out, monkeypatch):
    assert not (out / "results.json").exists()
    expected = evaluate(corpus, api.load(out / "models" / "whitening"), judge="textcnn", perplexity=False).rows[0]
    shutil.rmtree(out / "models")
    rows = json.loads(benchmark(corpus, out, *TWO, *QUICK, "--json").stdout)
    variant, plain, _ = rows
    assert plain.items() >= expected.items()
    assert (variant["settings"]["cell"], variant["training"]["seed"]) == ("gru", 3)
    assert [point["strength"] for point in plain["curve"]] == [0, 1] and plain["curve"][1]["g"] == plain["g"]
    assert plain["training_seconds"] > 0 and plain["texts_per_second"] > 0
    [peer] = json.loads((out / "results.json").read_bytes())["peers"]
    assert (peer["system"], peer["ref_bleu"]) == ("perfect", 100)

    page = (out / "report.html").read_text("utf-8")
    assert "<b>" not in page and "&lt;b&gt;GRU" in page and "perfect: accuracy" in page and "http" not in page
    assert r"| \<b\>GRU\</b\> \| small | " in (out / "results.md").read_text("utf-8")

    monkeypatch.delattr(scorer, "get_judge")
    assert json.loads(benchmark(corpus, out, *QUICK, "--json").stdout) == rows


def test_a_run_goes_on_from_its_model_unless_another_process_holds_it(corpus, out):
    record = out / "runs" / "whitening.json"
    before = json.loads(record.read_bytes())["outputs"]
    record.unlink()
    with FileLock(out / "models" / "whitening.lock"):
        assert "another process has it" in benchmark(corpus, out, *TWO, "--no-score").stderr
    assert not record.exists()
    benchmark(corpus, out, *TWO, "--no-score")
    assert json.loads(record.read_bytes())["outputs"] == before
    benchmark(corpus, out, *TWO, "--no-score", "--strengths", "2")
    assert json.loads(record.read_bytes())["outputs"].keys() == {*before, "2.0"}


def test_a_folder_never_mixes_settings_or_texts(corpus, out):
    with pytest.raises(RetoneError, match="already has a run named 'whitening', with seed 0"):
        benchmark(corpus, out, *TWO, "--seed", "1")
    with pytest.raises(RetoneError, match="made from other texts"):
        benchmark(corpus, out, "--methods", "edit", "--split", "dev")


def test_a_failed_run_spares_the_others_and_a_strangers_folder_is_kept(corpus, out):
    shutil.rmtree(out / "runs")
    (out / "models" / "whitening.recipe").unlink()
    with pytest.raises(RetoneError, match=r"These runs failed: whitening\."):
        benchmark(corpus, out, *TWO, "--no-score")
    assert len(list((out / "runs").iterdir())) == 1
    assert api.load(out / "models" / "whitening").styles == ["negative", "positive"]


def test_a_table_of_pairs_is_its_own_reference_and_has_a_perplexity(tmp_path, encoder):
    pairs = toy.english(60, parallel=True)
    (table := tmp_path / "t.tsv").write_text("\n".join(map("\t".join, [pairs, *zip(*pairs.values(), strict=True)])))
    with pytest.raises(RetoneError, match="Pass --to positive"):
        benchmark(table, tmp_path / "out", "--paired", "--set", "targets=positive")
    arguments = ["--paired", "--methods", "whitening", *SMALL, "--judge", "textcnn", "--fluency-model", encoder]
    printed = benchmark(table, tmp_path / "out", *arguments).stdout
    assert "ref-BLEU" in printed and "pseudo-perplexity under" in printed
    run, copy = json.loads((tmp_path / "out" / "results.json").read_bytes())["rows"]
    assert run["texts"] == 6 and run["perplexity"] > 1 and 0 < copy["ref_bleu"] < 100
