import csv
import errno
import json
import resource
import subprocess
import sys
import tracemalloc
import zipfile
from datetime import date, datetime, timedelta
from decimal import Decimal
from itertools import product

import openpyxl
import pandas
import pyarrow.parquet
import pytest
import xlsxwriter
from standin import Swapper

from retone import RetoneError
from retone.corpus.sources import SUFFIXES
from retone.corpus.tables import Table
from retone.files import rewrite_file, rewrite_frame
from retone.files.api import run
from retone.files.job import Job
from retone.files.pipeline import Runner
from retone.options import Options

NAMES = ["id", "review", "day", "note"]
ROWS = [
    ["007", 'The "soup" was bad,\nsadly.', "2024-01-02", ""],
    ["12345678901234567890", "质量很差。", "01/02/2024", "1.10"],
    ["-5", "", "", "NA"],
]
ADDED = [['The "soup" was good,\nsadly.', "rewritten"], ["质量很好。", "rewritten"], ["", "already"]]


def rewrite(source, output, **options):
    return rewrite_file(Swapper(), source, output, "positive", **options)


def save(path, rows=ROWS, names=NAMES):
    frame = pandas.DataFrame(rows, columns=names)
    {
        ".csv": lambda: frame.to_csv(path, index=False),
        ".tsv": lambda: frame.to_csv(path, index=False, sep="\t"),
        ".jsonl": lambda: frame.to_json(path, orient="records", lines=True),
        ".parquet": lambda: frame.to_parquet(path),
        ".xlsx": lambda: frame.to_excel(path, index=False),
        ".txt": lambda: path.write_text("".join(row[1] + "\n" for row in rows)),
    }[path.suffix]()
    return path


def load(path):
    """With other readers than retone's."""
    as_typed = {"dtype": str, "keep_default_na": False}
    frame = {
        ".csv": lambda: pandas.read_csv(path, **as_typed),
        ".tsv": lambda: pandas.read_csv(path, sep="\t", **as_typed),
        ".jsonl": lambda: pandas.read_json(path, lines=True, dtype=False),
        ".parquet": lambda: pandas.read_parquet(path),
        ".xlsx": lambda: pandas.read_excel(path, **as_typed),
    }[path.suffix]()
    return [list(frame.columns), *frame.fillna("").to_numpy().tolist()]


@pytest.mark.parametrize(("reads", "writes"), list(product(SUFFIXES, SUFFIXES)))
def test_every_format_into_every_other(tmp_path, reads, writes):
    rewrite(save(tmp_path / f"t{reads}"), tmp_path / f"u{writes}", column="review")
    rows = [row + added for row, added in zip(ROWS, ADDED, strict=True)]
    assert load(tmp_path / f"u{writes}") == [[*NAMES, "review_rewritten", "review_status"], *rows]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_table_can_be_its_own_output_once(tmp_path, suffix):
    file = save(tmp_path / f"t{suffix}")
    rewrite(file, file)
    written = file.read_bytes()
    assert [row[:4] for row in load(file)] == [NAMES, *ROWS]
    with pytest.raises(RetoneError, match="already has a column 'review_rewritten'"):
        rewrite(file, file, column="review")
    assert file.read_bytes() == written and list(tmp_path.iterdir()) == [file]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
def test_a_csv_keeps_its_rows_as_typed(tmp_path, encoding):
    typed = (
        'Title\r\n\r\nid;review;sum\r\n"007";这个质量很差，不会再买了。;=A1+1\r\n\r\n;;\r\n8;so hopeless\r\n9;bad;1;;'
    )
    (tmp_path / "t.csv").write_bytes(typed.encode(encoding))
    summary = rewrite(tmp_path / "t.csv", tmp_path / "u.csv", column=" Review")
    assert (tmp_path / "u.csv").read_bytes().decode() == (
        "\ufeffTitle\r\n\r\nid;review;sum;review_rewritten;review_status\r\n"
        '"007";这个质量很差，不会再买了。;=A1+1;这个质量很好，不会再买了。;rewritten\r\n\r\n;;;;\r\n'
        "8;so hopeless;;so hopeless;failed\r\n9;bad;1;good;rewritten"
    )
    assert str(summary).endswith("See row 7.")


def test_quotes_in_a_script_s_tsv_stay_text(tmp_path):
    (tmp_path / "t.tsv").write_text('id\treview\n1\t"so bad\n2\ta "bad" day\n')
    rewrite(tmp_path / "t.tsv", tmp_path / "u.tsv")
    lines = (tmp_path / "u.tsv").read_text().splitlines()[1:]
    assert lines == ['1\t"so bad\t"so good\trewritten', '2\ta "bad" day\ta "good" day\trewritten']


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", "{=A1}", "<r>a & b</r>", "_x0041_\x01"])
def test_text_never_becomes_a_formula(tmp_path, text):
    source = save(tmp_path / "t.jsonl", [[text, text]], ["review", text])
    rewrite(source, tmp_path / "u.csv", column="review")
    with (tmp_path / "u.csv").open(encoding="utf-8-sig", newline="") as file:
        cells = [cell for row in csv.reader(file) for cell in row]
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in cells)
    assert sum(cell.removeprefix("'") == text for cell in cells) == 4

    rewrite(source, tmp_path / "u.xlsx", column="review")
    rewrite(tmp_path / "u.xlsx", tmp_path / "u.xlsx", column=text)
    assert Table.read(tmp_path / "u.xlsx").rows == [[text, text, text, "already", text, "already"]]
    assert {cell.data_type for row in openpyxl.load_workbook(tmp_path / "u.xlsx").active for cell in row} == {"s"}


def test_nor_does_a_value_that_is_written_as_text(tmp_path):
    row = {"review": "＝1+1", "bytes": b"\xf8\x0d\x75", "gap": timedelta(-1), "small": -1e-5, "whole": -5}
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist([row]), tmp_path / "t.parquet")
    rewrite(tmp_path / "t.parquet", tmp_path / "u.csv", column="review")
    assert load(tmp_path / "u.csv")[1] == ["'＝1+1", "'+A11", "'-1 day, 0:00:00", "-1e-05", "-5", "'＝1+1", "already"]


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_one_column_beside_pandas_unnamed_index(tmp_path, suffix):
    frame, file = pandas.DataFrame({"review": ["so bad", "too bad"]}), tmp_path / f"t{suffix}"
    (frame.to_csv if suffix == ".csv" else frame.to_excel)(file)
    rewrite(file, file)
    assert [row[2] for row in load(file)] == ["review_rewritten", "so good", "too good"]


def test_a_quote_that_never_closes_in_a_large_file(tmp_path):
    (tmp_path / "t.csv").write_text('id,review\n1,"so bad\n' + f"2,{'so ' * 40_000}\n" * 90)
    with pytest.raises(RetoneError, match=r"line 2: .* opens with a quote"):
        rewrite(tmp_path / "t.csv", tmp_path / "u.csv")


def test_results_never_take_the_place_of_their_table(tmp_path):
    before = (file := save(tmp_path / "t.jsonl")).read_bytes()
    with pytest.raises(RetoneError, match="--json would replace"):
        run(Runner(Swapper()), Job(file, file, Options(to="positive"), "review", as_json=True))
    assert file.read_bytes() == before


def test_json_lines_keep_their_spelling(tmp_path):
    (tmp_path / "t.jsonl").write_text('{"n":1.10,"review":"so bad \\ud83d"}\r\n\n{}\n{"late":{"a":1}}')
    rewrite(tmp_path / "t.jsonl", tmp_path / "u.jsonl", column="review")
    nothing = '"review_rewritten": "", "review_status": "already"}'
    assert (tmp_path / "u.jsonl").read_bytes().decode() == (
        '{"n":1.10,"review":"so bad \\ud83d", "review_rewritten": "so good \\ud83d", "review_status": "rewritten"}\r\n'
        f'\n{{{nothing}\n{{"late":{{"a":1}}, {nothing}'
    )


def test_typed_values_keep_their_types_where_the_format_has_them(tmp_path):
    row = {"review": "so bad", "id": 2**60, "n": 5, "price": Decimal("1.10"), "day": date(2024, 1, 2), "tags": ["a"]}
    table = pyarrow.Table.from_pylist([row, dict.fromkeys(row) | {"review": "fine by me"}])
    table = table.append_column("at", pyarrow.array([1_700_000_000_123_456_789, None], pyarrow.timestamp("ns", "UTC")))
    pyarrow.parquet.write_table(table, tmp_path / "t.parquet")
    for suffix in SUFFIXES:
        rewrite(tmp_path / "t.parquet", tmp_path / f"u{suffix}")
    assert pyarrow.parquet.read_table(tmp_path / "u.parquet").select(table.column_names).equals(table)
    exact = "2023-11-14 22:13:20.123456789+00:00"
    cells = [cell.value for cell in openpyxl.load_workbook(tmp_path / "u.xlsx").active[2]]
    assert cells[1:7] == [str(2**60), 5, 1.1, datetime(2024, 1, 2), '["a"]', exact]
    record = json.loads((tmp_path / "u.jsonl").read_text().splitlines()[0])
    assert list(record.values())[1:7] == [2**60, 5, "1.10", "2024-01-02", ["a"], exact]
    rewrite(tmp_path / "u.xlsx", tmp_path / "v.parquet", column="review_rewritten")
    back = pyarrow.parquet.read_table(tmp_path / "v.parquet").to_pylist()
    assert (back[0]["n"], back[0]["day"], back[1]["n"]) == (5, date(2024, 1, 2), None)


@pytest.fixture
def workbook(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        book.add_worksheet("Cover").write("A1", "Reviews")
        sheet, bold = book.add_worksheet("Data"), book.add_format({"bold": True})
        sheet.merge_range("A1:C1", "Reviews of May")
        sheet.write_row("A3", ["code", "review", "day", "twice", None, None, None, None], bold)
        sheet.write("A4", 7, book.add_format({"num_format": "000"}))
        sheet.write("B4", "so bad\r\nindeed")
        sheet.write("C4", date(2024, 5, 1), book.add_format({"num_format": "d mmm yy"}))
        sheet.write_formula("D4", "=A4*2", None, 14)
        sheet.write_row("B6", ["a bad day", None, None, "under no heading"])
        sheet.set_column("B:B", 40)
        chart = book.add_chart({"type": "line"})
        chart.add_series({"values": "=Data!$A$4:$A$4"})
        sheet.insert_chart("K1", chart)
    return tmp_path / "t.xlsx"


def test_a_workbook_keeps_its_sheets_styles_formulas_and_charts(workbook, tmp_path):
    rewrite(workbook, tmp_path / "u.xlsx", column="review")
    with zipfile.ZipFile(workbook) as old, zipfile.ZipFile(tmp_path / "u.xlsx") as new:
        assert [name for name in old.namelist() if old.read(name) != new.read(name)] == ["xl/worksheets/sheet2.xml"]
    sheet = openpyxl.load_workbook(tmp_path / "u.xlsx")["Data"]
    assert [cell.value for cell in sheet[3]][3:] == ["twice", None, "review_rewritten", "review_status", None]
    assert [cell.value for cell in sheet[6]][4:7] == ["under no heading", "a good day", "rewritten"]
    assert sheet["F3"].font.bold and sheet["G5"].value is None and sheet["D4"].value == "=A4*2"
    assert openpyxl.load_workbook(tmp_path / "u.xlsx", data_only=True)["Data"]["D4"].value == 14


def test_filters_and_excel_tables_take_in_the_new_columns(tmp_path):
    with xlsxwriter.Workbook(file := tmp_path / "t.xlsx") as book:
        columns, rows = [{"header": "id"}, {"header": "Q & A"}], [[1, "so bad"], [2, "too bad"]]
        book.add_worksheet("Table").add_table("B2:C4", {"columns": columns, "data": rows})
        sheet = book.add_worksheet("Filter")
        sheet.write_column("A1", ["review", "so bad"])
        sheet.autofilter("A1:A2")
    for name in ("Table", "Filter"):
        rewrite(file, file, sheet=name)
    book = openpyxl.load_workbook(file)
    (table,) = book["Table"].tables.values()
    assert (table.ref, table.autoFilter.ref, book["Filter"].auto_filter.ref) == ("B2:E4", "B2:E4", "A1:C2")
    assert table.column_names == [cell.value for cell in book["Table"][2][1:]]
    assert [column.id for column in table.tableColumns] == [1, 2, 3, 4]


def test_a_sheet_is_converted_as_it_shows(workbook, tmp_path):
    rewrite(workbook, tmp_path / "u.csv", column="review")
    row = '\n007,"so bad\r\nindeed",2024-05-01,14,,"so good\r\nindeed",rewritten\n'
    assert row in (tmp_path / "u.csv").read_bytes().decode()


def test_several_sheets_with_the_column_need_a_choice(tmp_path):
    with pandas.ExcelWriter(tmp_path / "t.xlsx") as book:
        for month in ("May", "June"):
            pandas.DataFrame({"review": [f"bad {month}"]}).to_excel(book, sheet_name=month, index=False)
    with pytest.raises(RetoneError, match=r"May, June. Choose one with --sheet"):
        rewrite(tmp_path / "t.xlsx", tmp_path / "u.txt")
    rewrite(tmp_path / "t.xlsx", tmp_path / "u.txt", sheet="June")
    assert (tmp_path / "u.txt").read_text() == "good June\n"


def test_lines_become_a_table_with_a_column_for_each_alternative(tmp_path):
    (tmp_path / "t.txt").write_text("so bad\n")
    rewrite(tmp_path / "t.txt", tmp_path / "u.csv", alternatives=2)
    names = ["text", "text_rewritten", "text_status", "text_rewritten_2"]
    assert load(tmp_path / "u.csv") == [names, ["so bad", "so good", "rewritten", ""]]


@pytest.mark.parametrize(
    ("name", "content", "output", "column", "message"),
    [
        ("t.csv", "title,body\nso bad,too bad\n", "u.csv", None, "--column. The columns are: title, body"),
        ("t.csv", "id,review\n1,bad\n", "u.csv", "reveiw", "Did you mean 'review'"),
        ("t.csv", "1,The soup was bad.\n2,The tea was bad.\n", "u.csv", None, "no header"),
        ("t.csv", "id,review\n" + "1,so bad\n" * 500 + "2,bad, sadly\n", "u.csv", None, "row 502: 3 cells"),
        ("t.csv", "id,id,review\n1,2,so bad\n", "u.jsonl", None, "2 columns are named 'id'"),
        ("t.csv", "review\n" + "a " * 20_000, "u.xlsx", None, "Excel holds 32,767"),
        ("t.csv", "", "u.csv", None, "is empty"),
        ("t.jsonl", '{"review": ["a"]}', "u.jsonl", "review", "not a text"),
        ("t.jsonl", '{"review": "a"}\n{"review"', "u.jsonl", "review", "line 2: not valid JSON"),
        ("t.xlsx", "id,review", "u.csv", None, "not a readable .xlsx"),
        ("t.parquet", "id,review", "u.csv", None, "not a readable .parquet"),
        ("t.txt", "bad", "u.txt", "review", "--column is for tables"),
        ("t.md", "bad", "u.csv", None, "written as Markdown"),
    ],
    ids=range(13),
)
def test_mistakes_are_named_and_write_nothing(tmp_path, name, content, output, column, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(RetoneError, match=message):
        rewrite(tmp_path / name, tmp_path / output, column=column)
    assert list(tmp_path.iterdir()) == [tmp_path / name]


@pytest.mark.parametrize("suffix", [".txt", *SUFFIXES])
def test_a_full_disk_leaves_the_input_whole(tmp_path, suffix):
    file = save(tmp_path / f"t{suffix}", [[at, f"so bad {at}", "", ""] for at in range(50)])
    before, limits = file.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (500, limits[1]))
    try:
        with pytest.raises(OSError) as caught:
            rewrite(file, file, column=None if suffix == ".txt" else "review")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert caught.value.errno == errno.EFBIG
    assert file.read_bytes() == before and list(tmp_path.iterdir()) == [file]


@pytest.mark.parametrize("suffix", [".txt", ".csv", ".jsonl"])
def test_memory_does_not_grow_with_the_file(tmp_path, suffix):
    def peak(rows):
        file = save(tmp_path / f"t{suffix}", [["1", "so so " * 300, "", ""]] * rows)
        tracemalloc.start()
        rewrite(file, tmp_path / f"u{suffix}", column=None if suffix == ".txt" else "review")
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(2_400) < 1.3 * peak(600)


def test_a_folder_s_rerun_does_only_what_is_left(tmp_path, capsys):
    source, out = tmp_path / "in", tmp_path / "in" / "out"
    (source / "deep").mkdir(parents=True)
    files = {"a.txt": "bad\nhopeless\n", "b.csv": '"', "deep/c.md": "*bad*", "d.png": "", "e.txt": "", ".f.txt": "bad"}
    for name, content in files.items():
        (source / name).write_text(content)

    def texts_rewritten(**options):
        model = Swapper()
        assert rewrite_file(model, source, out, "positive", **options).counts == {"rewritten": 3, "failed": 1}
        return model.seen

    with pytest.raises(RetoneError, match="1 could not be rewritten"):
        rewrite(source, out)
    assert "b.csv, line 1" in capsys.readouterr().err
    assert sorted(path.name for path in out.rglob("[!.]*.*")) == ["a.txt", "c.md", "e.txt"]
    (source / "b.csv").write_text("review\nso bad\n")
    assert [texts_rewritten(), texts_rewritten()] == [1, 0]
    (source / "deep/c.md").write_text("**bad**")
    (out / "b.csv").unlink()
    assert texts_rewritten() == 2 and (out / "deep/c.md").read_text() == "**good**"
    assert texts_rewritten(strength=1.5) == 4


def test_a_folder_in_place_is_not_rewritten_twice(tmp_path):
    (tmp_path / "a.txt").write_text("bad")
    for _ in range(2):
        rewrite_file(Swapper({"bad": "not bad"}), tmp_path, tmp_path, "positive")
    assert (tmp_path / "a.txt").read_text() == "not bad"


def test_the_base_install_rewrites_text_tables_and_markdown(tmp_path):
    for suffix in SUFFIXES:
        save(tmp_path / f"t{suffix}")
    (tmp_path / "t.md").write_text("The soup was *cold*.")
    absent = ["torch", "pandas", "polars", "pyarrow", "openpyxl", "xlsxwriter", "distributed"]
    script = f"import sys; sys.modules.update(dict.fromkeys({absent})); import retone.cli; retone.cli.main()"
    command = [sys.executable, "-c", script, "rewrite", "--to", "positive", "--input", ".", "--output", "out"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1 and done.stderr.count('pip install ".[tables]"') == 2
    assert sorted(file.name for file in (tmp_path / "out").glob("t.*")) == ["t.csv", "t.jsonl", "t.md", "t.tsv"]


def test_a_dataframe_keeps_its_index_and_types():
    frame = pandas.DataFrame({"stars": [1, 2, 3], "review": ["so bad", None, "just fine"]}, index=[9, 9, 2])
    result = rewrite_frame(Swapper(), frame, "positive")
    assert result.iloc[:, :2].equals(frame)
    assert result["review_rewritten"].tolist() == ["so good", "", "just fine"]
    assert result["review_status"].tolist() == ["rewritten", "already", "already"]
