import json
import os
import signal
import subprocess
import sys

import pytest

BAD, GOOD = "The food was bad.", "The food was good."


@pytest.fixture
def rewrite(cli, trained):
    return lambda *arguments, **options: cli(
        "rewrite", "--model", trained("edit").folder, "--to", "positive", *arguments, **options
    )


@pytest.fixture
def better(trained):
    return trained("edit").rewrite(BAD, to="positive")


def test_standard_input_line_for_line(rewrite, better):
    out, err = rewrite(stdin=f"{BAD}\r\n\r\n{GOOD}\nЕда была холодной.".encode())
    assert out == f"{better}\r\n\r\n{GOOD}\nЕда была холодной."
    assert "1 rewritten, 1 needed no change, 1 unsupported" in err


@pytest.fixture
def command(trained):
    return [sys.executable, "-m", "retone", "rewrite", "--model", trained("edit").folder, "--to", "positive"]


def test_a_terminal_shows_edits_in_colour(command, better):
    screen, terminal = os.openpty()
    subprocess.run([*command, BAD], stdout=terminal, env=os.environ | {"TERM": "xterm", "NO_COLOR": ""}, check=True)
    assert os.read(screen, 1000).decode() == f"The food was \x1b[9;31mbad\x1b[0m\x1b[32m{better[13:-1]}\x1b[0m.\r\n"
    os.close(screen)
    os.close(terminal)


def test_a_job_that_is_told_to_end_leaves_no_draft(command, tmp_path):
    with subprocess.Popen([*command, "--output", tmp_path / "out.txt"], stdin=subprocess.PIPE) as process:
        process.stdin.write(b"\n" * 100_000)  # More than a pipe holds, so this waits for the job to start.
        process.stdin.flush()
        assert len(list(tmp_path.iterdir())) == 1
        process.terminate()
        assert process.wait() == 128 + signal.SIGTERM
    assert not list(tmp_path.iterdir())


def test_a_pipe_is_answered_before_it_ends(command, better):
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        print(BAD, file=process.stdin, flush=True)
        assert process.stdout.readline() == better + "\n"
        process.stdout.close()
        print(BAD, file=process.stdin, flush=True)
        process.stdin.close()
        assert process.stderr.read() == ""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
def test_a_file_can_be_its_own_output(rewrite, better, tmp_path, encoding):
    file = tmp_path / "t.txt"
    file.write_bytes(f"{BAD}\r\n这个质量非常糟糕，不会再买了。\r\n".encode(encoding))
    rewrite("--input", file, "--output", file)
    assert file.read_bytes().decode("utf-8-sig") == f"{better}\r\n这个质量非常糟糕，不会再买了。\r\n"
    assert list(tmp_path.iterdir()) == [file]


def test_a_refused_job_leaves_the_output_as_it_was(rewrite, tmp_path):
    (tmp_path / "out.txt").write_text("before")
    (tmp_path / "in.txt").write_text(f"{BAD}\n" + "a" * 2_000_000)
    assert "1,000,000" in rewrite("--input", tmp_path / "in.txt", "--output", tmp_path / "out.txt", code=1)[1]
    assert (tmp_path / "out.txt").read_text() == "before"
    assert len(list(tmp_path.iterdir())) == 2


def test_json_lines(rewrite, better, tmp_path):
    out, _ = rewrite(BAD, GOOD, "--json")
    first, second = map(json.loads, out.splitlines())
    assert first.pop("confidence") > 0
    edit = {"start": 13, "end": 16, "before": "bad", "after": better[13:-1]}
    assert first == {"source": BAD, "text": better, "status": "rewritten", "edits": [edit]}
    assert second["status"] == "already"
    rewrite(BAD, GOOD, "--output", tmp_path / "out.jsonl")
    assert (tmp_path / "out.jsonl").read_text() == out


def test_failures_show_and_strict_exits_non_zero(rewrite):
    out, err = rewrite(BAD, "--strength", 0)
    assert out == BAD + "\n" and "1 failed" in err
    rewrite(BAD, "--strength", 0, "--strict", code=3)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["rewrite", "x", "--to", "positive", "--model", "nowhere"], "no model at nowhere"),
        (["rewrite", "x", "--to", "postive"], "Did you mean 'positive'"),
        (["rewrite", "--to", "positive", "--input", "nowhere.txt"], "nowhere.txt: No such file"),
        (["rewrite", "--to", "positive", "--input", "t.docx"], "no .docx format"),
        (["train", ".", "--out", "m", "--set", "width"], "NAME=VALUE"),
        (["evaluate", "."], "--model DIR or --outputs DIR"),
    ],
)
def test_mistakes_get_a_message_and_no_traceback(cli, arguments, message):
    out, err = cli(*arguments, code=1)
    assert not out and message in err


def test_inspect_lists_styles_settings_and_edits(cli, trained):
    out, _ = cli("inspect", trained("edit").folder)
    assert "negative: 570 examples" in out and "width: 64" in out
    assert "bad -> " in out.split("Commonest edits, negative to positive")[1].split("\n\n")[0]
