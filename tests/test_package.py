"""The package as a user gets it: installed, away from the checkout, with no torch."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
HEAVY = ["torch", "transformers", "gensim", "sklearn", "scipy", "pyarrow", "matplotlib", "onnx"]
# Setting a module to None makes importing it fail.
WITHOUT_HEAVY = f"import sys; sys.modules.update(dict.fromkeys({HEAVY})); import retone.cli; retone.cli.main()"


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_help_needs_no_torch():
    for command in ([], ["train"], ["evaluate"], ["rewrite"]):
        assert "Usage: retone" in run(sys.executable, "-c", WITHOUT_HEAVY, *command, "--help")


def test_training_without_the_extra_says_how_to_get_it(tmp_path):
    for style in "ab":
        (tmp_path / f"{style}.txt").write_text("some text\n" * 30)
    done = subprocess.run(
        [sys.executable, "-c", WITHOUT_HEAVY, "train", ".", "--out", "m"], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 1
    assert 'pip install ".[train]"' in done.stderr


@pytest.mark.parametrize("how", ["wheel", "git"])
def test_an_installed_copy_rewrites_with_a_built_in_model(tmp_path, how):
    project = tmp_path / "project"
    shutil.copytree(ROOT / "src", project / "src")
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, project)
    pip = [sys.executable, "-m", "pip"]
    offline = ["--no-deps", "--no-build-isolation", "--no-index"]
    if how == "wheel":
        run(*pip, "wheel", *offline, "--wheel-dir", tmp_path, project)
        (source,) = tmp_path.glob("*.whl")
    else:
        git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "core.compression=0"]
        for command in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "test"]):
            run(*git, *command, cwd=project)
        source = f"git+{project.as_uri()}"
    run(*pip, "install", *offline, "--target", tmp_path / "site", source)

    away = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(tmp_path / "site")}}
    assert str(tmp_path / "site") in run(sys.executable, "-c", "import retone; print(retone.__file__)", **away)
    assert (tmp_path / "site" / "retone" / "py.typed").exists()
    out = run(sys.executable, "-c", WITHOUT_HEAVY, "rewrite", "Maria was rude.", "--to", "positive", "--json", **away)
    assert json.loads(out)["status"] == "rewritten"
