import json
import shutil
import signal
import subprocess
import sys
import time
from functools import partial

import pytest
import toy

import retone
from retone.nn import loop

QUICK = {"method": "whitening", "settings": {"width": 16, "epochs": 1}}
CORPUS = toy.english(100)
STAGED = ["edit", "whitening", "deepstyle"]  # They have stages before the training loop. The others only have the loop.


@pytest.mark.parametrize("method", STAGED)
def test_an_interrupted_run_resumes_to_the_very_model_of_an_unbroken_one(method, trained, tiny, tmp_path, monkeypatch):
    expected = trained(method).config.checksums
    arguments = {"corpus": toy.english(), "out": tmp_path / "m", "method": method, "settings": tiny[method]}
    check, checks = loop._check, []

    def interrupt_at_the_second(*values):
        checks.append(values)
        if len(checks) == 2:
            raise KeyboardInterrupt
        return check(*values)

    monkeypatch.setattr(loop, "_check", interrupt_at_the_second)
    with pytest.raises(KeyboardInterrupt):
        retone.train(**arguments)
    assert not (tmp_path / "m").exists()
    with pytest.raises(retone.RetoneError, match="has not finished"):
        retone.load(tmp_path / "m")
    with pytest.raises(retone.RetoneError, match="Pass --resume"):
        retone.train(**arguments)
    with pytest.raises(retone.RetoneError, match="had another seed"):
        retone.train(**arguments, seed=1, resume=True)
    assert retone.train(**arguments, resume=True).config.checksums == expected
    assert checks[2][2] == checks[1][2]  # It went on from the first check, not from the start.
    assert [path.name for path in tmp_path.iterdir()] == ["m"]


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_a_killed_process_resumes(tmp_path, cli, how):
    arguments = ["train", toy.write(tmp_path / "c", CORPUS), "--out", tmp_path / "m", "--method", "whitening"]
    arguments += ["--set", "width=16", "--set", "epochs=30"]
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # A shell's background jobs ignore it.
    command = [sys.executable, "-m", "retone", *arguments]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=heed) as process:
        while process.poll() is None and not (tmp_path / "m.partial" / "autoencoder.pt").exists():
            time.sleep(0.01)
        process.send_signal(how)
        assert "Traceback" not in process.stderr.read()
    assert not (tmp_path / "m").exists()
    assert "resuming at" in cli(*arguments, "--resume")[1]
    assert retone.load(tmp_path / "m").styles == ["negative", "positive"]


def test_the_seed_decides_the_model(tmp_path):
    models = [retone.train(CORPUS, tmp_path / str(at), seed=seed, **QUICK) for at, seed in enumerate([1, 1, 2])]
    assert models[0].config.checksums == models[1].config.checksums != models[2].config.checksums


@pytest.mark.parametrize("method", STAGED)
def test_a_time_budget_ends_a_run_that_would_not_end(method, tiny, tmp_path):
    model = retone.train(CORPUS, tmp_path / "m", method=method, settings=tiny[method] | {"epochs": 1e9}, minutes=0.03)
    assert model.explain("the food was bad .", to="positive").status in ("rewritten", "failed")


def test_nothing_is_overwritten_unasked(tmp_path):
    (tmp_path / "m").mkdir()
    (tmp_path / "m" / "notes.txt").write_text("mine")
    with pytest.raises(retone.RetoneError, match="is not empty"):
        retone.train(CORPUS, tmp_path / "m", **QUICK)
    first = retone.train(CORPUS, tmp_path / "m", overwrite=True, **QUICK)
    for resume in (False, True):
        with pytest.raises(retone.RetoneError, match="already holds a model"):
            retone.train(CORPUS, tmp_path / "m", resume=resume, **QUICK)
    assert (
        retone.train(CORPUS, tmp_path / "m", overwrite=True, seed=1, **QUICK).config.checksums != first.config.checksums
    )
    assert (tmp_path / "m" / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "whitenning"}, "Did you mean 'whitening'"),
        ({"method": "whitening", "settings": {"cel": "gru"}}, "Did you mean 'cell'"),
        ({"method": "whitening", "settings": {"cell": "rnn"}}, "'lstm', 'gru' or 'bigru'"),
        ({"method": "whitening", "paired": True}, "does not learn from pairs"),
        ({"minutes": 0}, "above 0"),
        ({"device": "tpu"}, "'tpu' is not available"),
        ({"settings": {"encoder": "/no/such/folder"}}, "--set encoder=FOLDER"),
    ],
)
def test_mistakes_are_named_and_leave_nothing_behind(tmp_path, options, message):
    with pytest.raises(retone.RetoneError, match=message):
        retone.train(CORPUS, tmp_path / "m", **options)
    assert not list(tmp_path.iterdir())


def change_config(folder, **changes):
    (folder / "config.json").write_text(json.dumps(json.loads((folder / "config.json").read_text()) | changes))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda m: (m / "config.json").unlink(), "has no config.json"),
        (lambda m: (m / "config.json").write_text("{"), "not valid JSON"),
        (lambda m: change_config(m, format_version=99), "newer retone"),
        (lambda m: change_config(m, styles=None), "wrong 'styles'"),
        (lambda m: change_config(m, styles=["a", "b", "c"]), "damaged"),
        (lambda m: (m / "vocabulary.json").unlink(), "vocabulary.json is missing"),
        (lambda m: (m / "styles.safetensors").write_bytes(b"cut"), "styles.safetensors was cut short"),
    ],
)
def test_a_damaged_or_newer_model_is_named(trained, tmp_path, damage, message):
    folder = shutil.copytree(trained("whitening").folder, tmp_path / "m")
    damage(folder)
    with pytest.raises(retone.RetoneError, match=message):
        retone.load(folder)
