import csv
import random
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from retone import RetoneError
from retone.corpus.building import cleaning
from retone.corpus.building.prepare import Steps, prepare
from retone.corpus.read import read_corpus
from retone.corpus.tables import Table

STARS = {"negative": [1, 2], "positive": [4, 5]}
FILLER = [[f"filler text {at} of {star}", star, "1"] for star in "1245" for at in range(12)]


def prepared(rows, **steps):
    """Each style's texts apart from the filler, and what each step left."""
    table = Table(["text", "star", "clear"], [*FILLER, *([*row, ""][:3] for row in rows)])
    files, ledger = prepare(table, Steps("text", "star", STARS, dev=0, test=0, **steps))
    texts = [sorted(line for line in files[f"train/{style}"] if "filler" not in line) for style in STARS]
    return texts, {step: left - len(FILLER) for step, left in ledger.steps}


@pytest.mark.parametrize(
    ("raw", "clean"),
    [
        ("RT @ann_b: Loved it https://t.co/x?a=1, truly", "Loved it , truly"),
        ("Write to ann@example.com or see bit.ly/abc", "Write to or see"),
        ("回复@-小明-:太好了//@老王：同意http://t.cn/zOab真的", "太好了 同意 真的"),
        ("\ufeffTwo\r\nlines\u2028and\u200b \x1b[31mmore", "Two lines and more"),
        ("F@ck Amazon.com and/or 5 @ $3 @bob:(", "F@ck Amazon.com and/or 5 @ $3 :("),
    ],
)
def test_handles_and_addresses_go_and_the_rest_stays(raw, clean):
    assert cleaning.one_line(cleaning.without_addresses(cleaning.visible(raw))) == clean


def test_each_step_accounts_for_what_it_drops():
    rows = [
        ["", "1"],
        ["no label", ""],
        ["@bob http://a.com/b !!", "1"],
        ["Mixed up.", "1"],
        ["mixed up", "5"],
        ["It wasn't good!", "1"],
        ["it was n't good @bob", "2.0"],
        ["質量很好。", "5"],
        ["质量很好", "4"],
        ["so so", "3"],
        ["Bad.", "1"],
        ["one two three four five", "5"],
        ["waited 10 minutes", "1"],
        ["waited 2 minutes", "5"],
    ]
    texts, left = prepared(rows, min_words=2, max_words=5)
    assert texts == [
        ["It wasn't good!", "waited 10 minutes"],
        ["one two three four five", "waited 2 minutes", "質量很好。"],
    ]
    assert list(left.values()) == [14, 12, 11, 9, 7, 6, 5, 5]
    assert prepared([*rows, ["one two three four five six", "5"]], min_words=2, max_words=5)[0] == texts


def test_a_vote_needs_a_majority_and_counts_labels_of_no_style():
    votes = {"won": "4 5 1", "tied": "1 5", "neutral": "3 3 5", "alone": "2"}
    rows = [[text, star] for text, stars in votes.items() for star in stars.split()]
    assert prepared(rows, vote=True)[0] == [["alone"], ["won"]]
    assert prepared(rows)[0] == [["alone"], []]


def test_the_top_goes_by_mean_clarity_within_each_style():
    rows = [
        ["clear", "1", "4,5"],
        ["murky", "1", "1.4"],
        ["murky", "1", "0"],
        ["unrated", "5", "N/A"],
        ["fair", "5", "2"],
    ]
    assert prepared(rows, clarity="clear", top=24)[0] == [["clear"], ["fair"]]


def test_sentences_are_deduplicated_again():
    rows = [
        ["We came at noon. Dr. Lee was rude!\nNever again", "1"],
        ["We came at noon. 很好。真的好！", "5"],
        ["never again.", "2"],
    ]
    assert prepared(rows, sentences=True)[0] == [["Dr. Lee was rude!", "Never again"], ["很好。", "真的好！"]]


@settings(max_examples=10)
@given(st.integers(0, 1_000), st.booleans())
def test_no_text_and_no_review_is_in_two_splits(seed, vote):
    rng = random.Random(seed)
    numbers = [rng.randrange(150) for _ in range(200)]
    rows = [[rng.choice([str, str.upper])(f"Room {n} was so. Table {n} was too."), "15"[n % 2]] for n in numbers]
    steps = Steps("text", "star", sentences=True, vote=vote, dev=10, test=10, seed=seed)
    files, _ = prepare(Table(["text", "star"], rows), steps)
    assert len(files["test/1"]) == len(files["dev/5"]) == 10
    places = Counter((line.split()[1], name) for name, lines in files.items() for line in lines)
    assert set(places.values()) == {2} and len(places) == len(set(numbers))
    assert prepare(Table(["text", "star"], rows), steps)[0] == files


@pytest.mark.parametrize(
    ("rows", "steps", "message"),
    [
        ([], {"top": 5}, "go together"),
        ([], {"min_words": 5, "max_words": 2}, "is below"),
        ([["text", "1", "high"]], {"clarity": "clear", "top": 30}, "Row 49 under the header has 'high'"),
        ([], {"max_words": 2}, "Only 0 texts are left to train 'negative'"),
    ],
)
def test_mistakes_are_named(rows, steps, message):
    with pytest.raises(RetoneError, match=message):
        prepared(rows, **steps)


def test_a_label_cannot_name_a_file_outside_the_folder():
    with pytest.raises(RetoneError, match="cannot name a style's file"):
        prepare(Table(["text", "star"], [["good", "../up"], ["bad", "down"]]), Steps("text", "star"))


def test_the_command_finds_the_columns_and_writes_a_corpus_that_trains(cli, tmp_path):
    with (tmp_path / "raw.csv").open("w", encoding="gb18030", newline="") as file:
        rows = [[f"这是第{at}条评论", "好差"[at % 2], at % 5] for at in range(100)]
        csv.writer(file).writerows([["内容", "极性", "清晰度"], *rows])
    command = ["corpus", "prepare", tmp_path / "raw.csv", "--clarity", "清晰度", "--top", 40, "--out", tmp_path / "out"]
    report = cli(*command)[0]
    assert "-20" in report and report == (tmp_path / "out" / "README").read_text("utf-8")
    corpus = read_corpus(tmp_path / "out")
    assert (corpus.styles, len(corpus.train["好"]), len(corpus.dev["差"])) == (["好", "差"], 36, 2)
    assert "is not empty" in cli(*command, code=1)[1]
