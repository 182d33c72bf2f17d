"""Made-up files in the forms of the originals, from a server on loopback."""

import hashlib
import io
import re
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import PurePosixPath

import pytest

from retone import RetoneError
from retone.corpus.building import fetch, public
from retone.corpus.files import read_lines
from retone.corpus.read import read_corpus
from retone.evaluation.testset import read_directions

TRAIN = "".join(f"sentence {at} .\n" for at in range(25)) + "held out .\nIn dev !\n"
TRAIN_BLOB = "f8bea0a5106dc127c6027b1b759be92fe0879474"  # From `git hash-object`.


def zipped(name, text):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr(name, text)
    return buffer.getvalue()


REVIEWS = "cat,label,review\n" + "".join(f"书籍,{at % 2},\ufeff第{at}本书\n" for at in range(60))
FILES = {
    **{f"sentiment.train.{at}": TRAIN for at in range(2)},
    **{f"sentiment.dev.{at}": "in dev .\nheld out .\n" for at in range(2)},
    **{f"sentiment.test.{at}": f"held out .\ntest {at} .\n" for at in range(2)},
    **{f"reference{rater}.{at}": f"one\nrater {rater} on {at}" for at in range(2) for rater in range(4)},
    "paradetox.tsv": "toxic\tneutral1\tneutral2\tneutral3\nDamn 0!\tagain\t\t\n"
    + "".join(f'damn {at}\t"oh\n{at}"\t{f"well {at}" * (at % 2)}\t\n' for at in range(40)),
    "online_shopping_10_cats.zip": zipped("online_shopping_10_cats.csv", REVIEWS),
    "ECM.csv": "text,labels\n" + "".join(f"/ / @ 小 王 : 第 {at} 条   so good 啊,{at % 6}\n" for at in range(120)),
}


@pytest.fixture
def served(monkeypatch):
    """The files by name, and a function that fetches from their server."""
    files = {name: data if isinstance(data, bytes) else data.encode() for name, data in FILES.items()}
    catalogue = fetch.catalogue()
    for pinned in (entry["files"] for entry in catalogue.values()):
        for path, checksum in pinned.items():
            digest = hashlib.sha256(files[PurePosixPath(path).name]).hexdigest()
            pinned[path] = f"sha256:{digest}" if checksum.startswith("sha256") else f"git-blob:{TRAIN_BLOB}"

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            data = files.get(PurePosixPath(self.path).name)
            self.send_response(404 if data is None else 200)
            self.end_headers()
            self.wfile.write(data or b"")

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(fetch, "catalogue", lambda: catalogue)
        yield files, lambda name, out: fetch.fetch(name, out, f"http://127.0.0.1:{server.server_port}/")
        server.shutdown()


def test_every_file_is_pinned_to_a_commit_and_a_checksum():
    catalogue = fetch.catalogue()
    assert catalogue.keys() == public.READERS.keys()
    for path, checksum in (pin for entry in catalogue.values() for pin in entry["files"].items()):
        assert re.fullmatch(r"[\w-]+/[\w-]+/[0-9a-f]{40}/.+", path)
        assert re.fullmatch(r"sha256:[0-9a-f]{64}|git-blob:[0-9a-f]{40}", checksum)


def test_yelp_keeps_its_test_set_out_of_the_other_splits(served, tmp_path):
    account = served[1]("yelp", tmp_path)
    assert "Li et al." in account and "CC BY-SA" in account
    corpus = read_corpus(tmp_path)
    assert len(corpus.train["negative"]) == 25 and corpus.dev["positive"] == ["in dev ."]
    _, to_negative = read_directions(tmp_path, corpus, "test", None, None)
    assert (to_negative.texts[1], to_negative.references[1]) == ("test 1 .", [f"rater {at} on 1" for at in range(4)])


def test_paradetox_stays_line_for_line(served, tmp_path, monkeypatch):
    monkeypatch.setattr(public, "PARADETOX_SPLITS", {"test": 8, "dev": 2})
    served[1]("paradetox", tmp_path)
    corpus = read_corpus(tmp_path, paired=True)
    [direction] = read_directions(tmp_path, corpus, "test", None, None)
    assert (len(corpus.train["toxic"]), len(corpus.dev["toxic"]), len(direction.texts)) == (30, 2, 8)
    rewrites = corpus.train["neutral"] + [row[0] for row in direction.references]
    for toxic, neutral in zip(corpus.train["toxic"] + direction.texts, rewrites, strict=True):
        assert neutral == {"Damn 0!": "again"}.get(toxic, toxic.replace("damn", "oh"))


@pytest.mark.parametrize(
    ("name", "form", "positive"),
    [
        ("zh-reviews", "第{}本书", range(1, 60, 2)),
        ("zh-nlpcc", "第{}条 so good啊", [*range(1, 120, 6), *range(5, 120, 6)]),
    ],
)
def test_chinese_corpora_are_labelled_and_read_as_typed(served, tmp_path, name, form, positive):
    served[1](name, tmp_path)
    lines = [line for file in tmp_path.glob("*/positive.txt") for line in read_lines(file)]
    assert sorted(lines) == sorted(map(form.format, positive))


def test_a_changed_or_missing_file_leaves_nothing_behind(served, tmp_path):
    files, get = served
    files["sentiment.train.1"] += b"one more\n"
    files["ECM.csv"] = files["ECM.csv"][:-1]
    del files["paradetox.tsv"]
    failures = {
        "yelp": "its git-blob is",
        "zh-nlpcc": "its sha256 is",
        "paradetox": "Not Found",
        "yelb": "Did you mean",
    }
    for name, message in failures.items():
        with pytest.raises(RetoneError, match=message):
            get(name, tmp_path / "out")
    assert not list(tmp_path.iterdir())
