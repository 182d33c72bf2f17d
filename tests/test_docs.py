"""Every page's examples, run in order in a folder of sample files.

A Python block runs, unless it names an address. A `retone` command runs if it takes seconds and needs no server; of the
others, the options are parsed. Training reads and checks its corpus for real, then copies a small saved model.
"""

import csv
import io
import re
import shlex
import shutil
import signal
from contextlib import suppress
from itertools import groupby
from pathlib import Path

import pytest
import toy
import typer
from markdown_it import MarkdownIt

from retone.cli import app

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("README*.md"), *ROOT.glob("docs/**/*.md")])
MODEL = ROOT / "tests" / "models" / "whitening-format-1"
QUICK = {"rewrite", "train", "inspect", "add-style"}
COMMANDS = typer.main.get_command(app)


def write_samples(page):
    texts = toy.english(30)
    negative, positive = texts.values()
    styles = ("casual", "formal") if "formal.txt" in page else tuple(texts)
    toy.write(Path("reviews"), dict(zip(styles, texts.values(), strict=True)))
    toy.write(Path(), {"in": negative[:3], "comments": positive[:3], "examples": toy.english(30, ["flat"])["flat"]})
    toy.write(Path("inbox"), {"monday": negative[:3]})
    Path("post.md").write_text("# Lunch\n\nThe soup was **awful**.\n")
    stars = [*zip(negative, [1, 2] * 15, strict=True), *zip(positive, [4, 5] * 15, strict=True)]
    pairs = zip(negative, positive, strict=True)
    for name, rows in {"reviews.csv": [("comment", "star"), *stars], "pairs.csv": [styles, *pairs]}.items():
        with Path(name).open("w", newline="") as file:
            csv.writer(file).writerows(rows)
    if not re.search(r"""out[ =]"?my-model""", page):
        copy_model(Path("my-model"), styles)


def copy_model(out, styles):
    shutil.copytree(MODEL, out, dirs_exist_ok=True)
    config = (out / "config.json").read_text()
    names = dict(zip(("negative", "positive"), styles, strict=False))
    (out / "config.json").write_text(re.sub("negative|positive", lambda match: names[match[0]], config))


def commands(script):
    """The arguments of each `retone` command, and the file that `cat` pipes into it."""
    for line in script.replace("\\\n", " ").splitlines():
        if "retone " not in line:
            continue
        words = shlex.shlex(line, posix=True, punctuation_chars=True)
        words.whitespace_split = True
        piped = None
        for _, part in groupby(words, lambda word: word in ("|", "&&", "&", ";", ">")):
            program, *arguments = [word for word in part if not re.match("[A-Z_]+=", word)] or [""]
            piped = arguments[0] if program == "cat" else piped
            if program == "retone":
                yield arguments, piped


def run_command(arguments, piped, monkeypatch):
    command, rest = COMMANDS, arguments
    while hasattr(command, "commands"):
        command, rest = command.commands[rest[0]], rest[1:]
    with suppress(typer.Exit):  # After --help.
        options = command.make_context("retone", list(rest)).params
        needs_more = options.get("scheduler") or options.get("workers")
        if arguments[0] == "train":
            needs_more = not Path(options["corpus"]).name.startswith(("reviews", "pairs"))  # A public corpus.
            if str(options["out"]) == "my-model":  # Examples of training are alternatives.
                shutil.rmtree("my-model", ignore_errors=True)
        if options.get("plots"):
            for name in map(str, options["models"]):
                saved = MODEL.with_name("deepstyle-format-1") if re.search("deepstyle|alpha", name) else MODEL
                shutil.copytree(saved, name, dirs_exist_ok=True)
        if arguments[0] in QUICK and not needs_more:
            monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(Path(piped or "in.txt").read_bytes())))
            assert COMMANDS.main(arguments, standalone_mode=False) in ((None, 3) if options.get("strict") else (None,))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, tmp_path, monkeypatch):
    text = page.read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    monkeypatch.setattr(
        "retone.training.train_model", lambda corpus, method, settings, run, out, **_: copy_model(out, corpus.styles)
    )
    write_samples(text)
    names = {"__name__": "docs"}
    for block in MarkdownIt().parse(text):
        if block.info == "python":
            code = compile("\n" * (block.map[0] + 1) + block.content, page, "exec")
            if "://" not in block.content:
                exec(code, names)
        elif block.info in ("sh", "bash"):
            for arguments, piped in commands(block.content):
                run_command(arguments, piped, monkeypatch)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!\w+:)([^)#\s]*)#?([^)\s]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
