import csv
import io
import json

import pandas
import pytest
import toy
from typer.testing import CliRunner

from retone import RetoneError
from retone.cli import app
from retone.corpus.files import read_lines
from retone.corpus.lines import TextSource
from retone.corpus.read import read_corpus
from retone.corpus.tables import Table

TEXTS = toy.english(40)
ROWS = [(text, style) for style, texts in TEXTS.items() for text in texts]
CLEAN = read_corpus(TEXTS)


def table(rows=ROWS, header=("review", "label"), **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows([header, *rows])
    return out.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r\n\r\n", "\r"])
def test_text_files_in_any_usual_form(tmp_path, encoding, end):
    for style, lines in toy.chinese(40).items():
        (tmp_path / f"{style}.txt").write_bytes(end.join(lines).encode(encoding))
    assert read_corpus(tmp_path) == read_corpus(toy.chinese(40))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.csv", table()),
        ("t.CSV", "\ufeff" + table(delimiter=";")),
        ("t.csv", "Reviews, exported\r\n\r\n".replace(",", "") + table() + ",\r\n"),
        ("t.csv", table([(text, f" {style.upper()}" if len(text) % 2 else style) for text, style in ROWS])),
        ("t.csv", table([(at, style, text) for at, (text, style) in enumerate(ROWS)], ("id", "label", "review"))),
        ("t.csv", "label, review\n" + "".join(f'{style}, "{text}"\n' for text, style in ROWS)),
        ("t.csv", "sep=|\r\n" + table(delimiter="|")),
        ("t.tsv", table(delimiter="\t")),
        ("t.jsonl", "\n".join(json.dumps({"review": text, "label": style}) for text, style in ROWS)),
    ],
    ids=range(9),
)
def test_tables_in_any_usual_form(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode())
    assert read_corpus(tmp_path / name) == CLEAN


def test_dataframes_parquet_and_xlsx(tmp_path):
    frame = pandas.DataFrame([*ROWS, (None, "negative")], columns=["review", "label"])
    frame.to_parquet(tmp_path / "t.parquet")
    with pandas.ExcelWriter(tmp_path / "t.xlsx") as book:
        pandas.DataFrame({"About": ["Exported on Monday"]}).to_excel(book, sheet_name="Cover", index=False)
        frame.to_excel(book, sheet_name="Reviews", startrow=2, startcol=1, index=False)
    assert read_corpus(frame) == read_corpus(tmp_path / "t.parquet") == read_corpus(tmp_path / "t.xlsx") == CLEAN


def test_valid_utf_8_is_read_as_that(tmp_path):
    (tmp_path / "t.txt").write_bytes("So poor.\n\npoor好".encode())
    assert read_lines(tmp_path / "t.txt")[-1] == "poor好"


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("text", ["The soup was cold.", "这个质量很差。\n" * 2])
def test_utf_16_with_no_mark_is_named_but_a_stray_nul_is_text(tmp_path, text, encoding):
    (file := tmp_path / "t.txt").write_bytes(text.encode(encoding))
    for read in (read_lines, lambda file: list(TextSource(io.BytesIO(file.read_bytes()), file, 100))):
        with pytest.raises(RetoneError, match="UTF-16 with no byte order mark"):
            read(file)
    file.write_text("Bad\0\n")
    assert read_lines(file) == ["Bad\0"]


def test_utf_32_is_refused_and_not_taken_for_utf_16(tmp_path, cli):
    (file := tmp_path / "t.txt").write_text("The soup was cold.\n质量很差。\n", encoding="utf-32")
    with pytest.raises(RetoneError, match="UTF-32"):
        read_lines(file)
    assert "UTF-32" in cli("rewrite", "--to", "positive", stdin=file.read_bytes(), code=1)[1]


def test_a_sheet_can_be_chosen(tmp_path, monkeypatch):
    with pandas.ExcelWriter(file := tmp_path / "t.xlsx") as book:
        for month, rows in {"May": ROWS[:3], "June": ROWS}.items():
            pandas.DataFrame(rows, columns=["review", "label"]).to_excel(book, sheet_name=month, index=False)
    read = []
    monkeypatch.setattr("retone.training.train_model", lambda corpus, *_, **__: read.append(corpus))
    monkeypatch.setattr("retone.api.Model", lambda *_: None)
    for command in (["train"], ["corpus", "prepare", "--dev", "0", "--test", "0"]):
        arguments = [*command, "--sheet", "June", "--out", str(tmp_path / "out")]
        assert CliRunner().invoke(app, [*arguments, str(file)]).exit_code == 0
    assert read == [CLEAN]
    with pytest.raises(RetoneError, match="--sheet is for"):
        Table.read(tmp_path / "t.csv", sheet="June")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-be", "gb18030"])
def test_a_block_may_end_anywhere(monkeypatch, encoding):
    text = "这个质量😊非常糟糕，不会再买了。\r\n我觉得服务很好，环境也漂亮。\n" * 3
    data = (("\ufeff" if encoding == "utf-16-be" else "") + text).encode(encoding)
    for size in range(2, 100):
        monkeypatch.setattr("retone.corpus.lines.BLOCK", size)
        assert list(TextSource(io.BytesIO(data), "t", 100)) == text.splitlines(keepends=True)


def test_a_quote_in_an_unquoted_tsv_is_text(tmp_path):
    rows = [('"so bad', "negative"), *ROWS]
    (tmp_path / "t.tsv").write_text("review\tlabel\n" + "".join(f"{text}\t{style}\n" for text, style in rows))
    corpus = read_corpus(tmp_path / "t.tsv")
    assert '"so bad' in corpus.train["negative"] + corpus.dev["negative"]
    assert sum(map(len, [*corpus.train.values(), *corpus.dev.values()])) == len(rows)


def test_labels_are_grouped_into_styles_and_skipped_rows_counted(tmp_path, capsys):
    stars = {"negative": ["1", "2.0"], "positive": ["4", "5"]}
    rows = [(text, stars[style][len(text) % 2]) for text, style in ROWS] + [("so so", "3"), ("", "1")]
    (tmp_path / "t.csv").write_text(table(rows), newline="")
    assert read_corpus(tmp_path / "t.csv", styles={"negative": [1, 2], "positive": [4, 5]}) == CLEAN
    assert "Skipped 1 row with the label '3'" in capsys.readouterr().err


def test_dev_is_held_out_unless_given(tmp_path):
    assert all(sorted(CLEAN.train[style] + CLEAN.dev[style]) == sorted(TEXTS[style]) for style in TEXTS)
    toy.write(tmp_path / "train", TEXTS)
    toy.write(tmp_path / "dev", dev := toy.english(5, seed=1))
    corpus = read_corpus(tmp_path)
    assert (corpus.train, corpus.dev) == (TEXTS, dev)


def test_pairs_stay_together(tmp_path):
    left, right = [f"left side {at}" for at in range(60)], [f"right side {at}" for at in range(60)]
    right[3] = ""
    (tmp_path / "t.csv").write_text(table(zip(range(60), left, right, strict=True), ("id", "a", "b")), newline="")
    corpus = read_corpus(toy.write(tmp_path / "folder", {"a": left, "b": right}), paired=True)
    assert corpus == read_corpus(tmp_path / "t.csv", paired=True)
    for split in (corpus.train, corpus.dev):
        assert [text.replace("left", "right") for text in split["a"]] == split["b"]


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ({"a": TEXTS["negative"]}, {}, "only one style, 'a'"),
        ({**TEXTS, "rare": ["one text"]}, {}, "Too few examples: 'rare' has 1"),
        ({**TEXTS, "rare": "one text"}, {}, "must be a list"),
        ({**TEXTS, "long": TEXTS["positive"] * 2}, {"paired": True}, "long has 80"),
        (TEXTS, {"styles": {"bad": ["negtive"]}}, "Did you mean 'negative'"),
        ("nowhere", {}, "no corpus at nowhere"),
    ],
)
def test_mistakes_are_named(source, options, message):
    with pytest.raises(RetoneError, match=message):
        read_corpus(source, **options)


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (table([(t, t, s) for t, s in ROWS], ("title", "body", "label")), {}, "--text. The columns are: title, body"),
        (table(), {"text": "reveiw"}, "Did you mean 'review'"),
        (table(), {"styles": {"a": ["1"]}}, "Unknown label '1'. Choose from: negative, positive"),
        (table() + "bad, cold,negative\r\n", {}, "row 82: 3 cells under 2"),
        (table() + '"never closed,negative\r\n', {}, "line 82"),
        (table(ROWS[1:], ROWS[0]), {}, "no header"),
        ("", {}, "is empty"),
        (table(), {"text": "label", "label": "label"}, "both the text and the label"),
    ],
    ids=range(8),
)
def test_ambiguous_tables_are_refused(tmp_path, content, options, message):
    (tmp_path / "t.csv").write_text(content, newline="")
    with pytest.raises(RetoneError, match=message):
        read_corpus(tmp_path / "t.csv", **options)
