import asyncio
import json
import os
import re
import runpy
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
import toy
from hypothesis import given, settings
from hypothesis import strategies as st
from serving import SAVED, Held, answer, call, running, send

import retone
from retone.builtin import ByLanguage
from retone.options import Options
from retone.server import batcher, gate
from retone.server.catalog import Catalog

ROOT = Path(__file__).parents[1]
BAD = "质量很差。"
ASK = {"texts": [BAD], "to": "positive"}


@pytest.fixture
def held(model, monkeypatch):
    held = Held(model, monkeypatch)
    yield held
    held.go.set()


@pytest.mark.parametrize(
    "options",
    [{}, {"source_style": "negative", "strength": 2, "beam": 2}, {"keep": ["差"]}, {"min_confidence": 1}],
)
def test_answers_are_those_of_python(port, model, options):
    texts = [BAD, "", "😀 房间很糟糕。\r\n味道很好。", "Еда была холодной.", "\ud83d" + BAD]
    expected = [rewrite.to_dict() for rewrite in model.explain(texts, "positive", **options)]
    asked = {"texts": texts, "to": "Positive", "model": "toy", **options}
    assert call(port, body=asked) == (200, {"rewrites": expected})
    assert options or [rewrite["status"] for rewrite in expected].count("rewritten") == 3


def test_alternatives_make_each_result_a_list(port, model):
    expected = [rewrite.to_dict() for rewrite in model.explain(BAD, "positive", alternatives=3)]
    assert call(port, body=ASK | {"alternatives": 3}) == (200, {"rewrites": [expected]})


def test_no_texts_and_a_byte_order_mark(port):
    assert call(port, body='{"texts": [], "to": "positive"}'.encode("utf-8-sig")) == (200, {"rewrites": []})


@pytest.fixture(scope="module")
def built_in():
    with running(Catalog.open([], "cpu")) as port:
        yield port


def test_the_guides_examples(built_in, capsys):
    guide = (ROOT / "docs" / "service.md").read_text(encoding="utf-8").replace(":8000", f":{built_in}")
    assert call(built_in, body=re.search("--json '(.*)'", guide)[1].encode())[0] == 200
    exec(re.search("```python(.*?)```", guide, re.S)[1], {})
    assert len(capsys.readouterr().out.splitlines()) == 2


def test_built_in_models_are_picked_by_style_and_language(built_in):
    texts = ["The soup was cold and the waiter was rude.", "这个质量非常差，很失望。"]
    listed = {entry["name"]: entry for entry in call(built_in, "/models")[1]["models"]}
    found = call(built_in, body=ASK | {"texts": texts})[1]["rewrites"]
    named = call(built_in, body=ASK | {"texts": texts, "model": "sentiment-zh"})[1]["rewrites"]
    status, problem = call(built_in, body={"texts": texts, "to": "toxic", "model": "detox-en"})
    assert (listed["detox-en"]["targets"], listed["sentiment-zh"]["language"]) == (["neutral"], "zh")
    assert found == [rewrite.to_dict() for rewrite in ByLanguage("positive").explain(texts, "positive")]
    assert [rewrite["status"] == "unsupported" for rewrite in found + named] == [False, False, True, False]
    assert status == 422 and "only neutral" in problem["detail"]


def test_rival_models_must_be_named(model):
    with pytest.raises(retone.RetoneError, match="one of: a, b"):
        Catalog({"a": model, "b": model}).choose(None, Options(to="positive"))
    with pytest.raises(retone.RetoneError, match="Two models are named"):
        Catalog.open([str(SAVED), f"{SAVED}/"], "cpu")


REFUSED = [
    (b"", 400, "not JSON"),
    (b"[" * 100_000, 400, "not JSON"),
    ('{"texts": ["很差"], "to": "positive"}'.encode("gb18030"), 400, "UTF-8"),
    (b"[]", 422, "must be an object"),
    ({"texts": [BAD]}, 422, "Bad to"),
    ({"text": BAD, "to": "positive"}, 422, "Did you mean 'texts'"),
    (ASK | {"texts": BAD}, 422, "valid list"),
    (ASK | {"texts": [BAD, 7]}, 422, "texts[1]"),
    (ASK | {"to": "postive"}, 422, "Did you mean 'positive'"),
    (ASK | {"to": "\ud83d"}, 422, "Bad to"),
    (ASK | {"source_style": "x"}, 422, "Unknown style"),
    (ASK | {"strength": float("nan")}, 422, "strength"),
    (ASK | {"model": str(SAVED)}, 422, "Unknown model"),
    (ASK | {"model": "sentiment-en"}, 422, "Choose from: toy"),
    (ASK | {"texts": [""] * 10_001}, 413, "10,000"),
    (ASK | {"keep": ["a"] * 1_001}, 413, "1,000"),
    (ASK | {"texts": ["", "a" * 1_000_001]}, 413, "texts[1]"),
    (ASK | {"texts": ["a" * 200_000], "alternatives": 32}, 413, "alternatives"),
    (b" " * 20_000_000, 413, "5,000,000 bytes"),
]


@pytest.mark.parametrize(("body", "status", "cause"), REFUSED, ids=[cause for *_, cause in REFUSED])
def test_a_refusal_names_its_cause(port, body, status, cause):
    found, problem = call(port, body=body)
    assert found == status
    assert cause in problem["detail"] and len(problem["detail"]) < 300


TEXT = st.text(st.characters(), max_size=12)
VALUE = st.recursive(st.none() | st.booleans() | st.integers() | st.floats() | TEXT, st.lists, max_leaves=4)


@settings(max_examples=100)
@given(st.dictionaries(st.sampled_from([*Options.model_fields, "texts", "model", "\ud83d"]), VALUE, max_size=2))
def test_no_value_crashes_it(port, values):
    assert call(port, body=ASK | values)[0] in (200, 422)


def test_an_oversized_body_is_refused_before_it_ends(port):
    declared = send(port, body=b"{", headers={"Content-Length": str(gate.MAX_BODY + 1)})
    chunk = b"%x\r\n%b\r\n" % (gate.MAX_BODY + 1, b" " * (gate.MAX_BODY + 1))
    endless = send(port, body=chunk, headers={"Transfer-Encoding": "chunked"})
    assert answer(declared)[0] == answer(endless)[0] == 413


def test_a_stalled_upload_is_given_up(port, monkeypatch):
    monkeypatch.setattr(gate, "SECONDS_TO_UPLOAD", 0.05)
    assert call(port, body=b"{", headers={"Content-Length": "50"})[0] == 408


@pytest.mark.parametrize(("limit", "value"), [("MAX_REQUESTS", 1), ("MAX_BACKLOG", len(json.dumps(ASK)) + 1)])
def test_overload_is_refused_and_passes(port, held, monkeypatch, limit, value):
    monkeypatch.setattr(gate, limit, value)
    first = send(port, body=ASK)
    assert held.busy.wait(30)
    with send(port, body=ASK).getresponse() as refused:
        assert (refused.status, refused.headers["Retry-After"]) == (503, "1")
    assert call(port, "/health") == (200, {"status": "ok"})
    held.go.set()
    assert answer(first)[0] == call(port, body=ASK)[0] == 200


def gathered(model, *requests):
    async def run():
        queue = batcher.Batcher()
        waits = (queue.rewrite(model, Options(to=to), texts) for to, texts in requests)
        return await asyncio.gather(*waits, return_exceptions=True)

    return asyncio.run(run())


def test_requests_with_the_same_options_share_a_batch(model, held):
    held.go.set()
    results = gathered(model, ("positive", ["a", "b"]), ("negative", ["c"]), ("positive", ["d"]))
    assert held.batches == [["a", "b", "d"], ["c"]]
    assert [[best.source for (best,) in result] for result in results] == [["a", "b"], ["c"], ["d"]]


def test_a_failure_spares_its_batch_mates(model, held):
    held.go.set()
    before, failed, after = gathered(model, ("positive", ["a"]), ("positive", ["poison"]), ("positive", ["b"]))
    assert isinstance(failed, KeyError)
    assert (before[0][0].source, after[0][0].source) == ("a", "b")


def test_a_crash_is_logged_without_the_text(port, held, capfd):
    held.go.set()
    assert call(port, body=ASK | {"texts": ["poison", "a secret"]})[0] == 500
    log = capfd.readouterr().err
    assert "KeyError" in log and "secret" not in log


def test_a_large_request_takes_turns(port, held, monkeypatch):
    monkeypatch.setattr(batcher, "TURN", 1)
    large = send(port, body=ASK | {"texts": ["a", "b", "c"]})
    assert held.busy.wait(30)
    small = send(port, body=ASK)
    call(port, "/health")  # By now the small one has been read.
    held.go.set()
    assert [rewrite["source"] for rewrite in answer(large)[1]["rewrites"]] == ["a", "b", "c"]
    assert answer(small)[0] == 200
    assert held.batches.index([BAD]) < held.batches.index(["c"])


def test_work_stops_when_its_client_leaves(port, held, monkeypatch):
    monkeypatch.setattr(batcher, "TURN", 1)
    large = send(port, body=ASK | {"texts": ["a", "b", "c"]})
    assert held.busy.wait(30)
    large.close()
    call(port, "/health")
    held.go.set()
    assert call(port, body=ASK)[0] == call(port, body=ASK)[0] == 200
    assert ["c"] not in held.batches


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:1", "Origin": "http://localhost:1"}, 200),
        ({"Host": "[::1]:1"}, 200),
        ({"Host": "127.0.0.1.example.org"}, 403),
        ({"Host": "example.org", "Origin": "http://example.org"}, 403),
        ({"Origin": "http://localhost:1"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_other_sites_cannot_use_a_service_with_no_key(port, headers, status):
    assert call(port, body=ASK, headers=headers)[0] == call(port, "/models", headers=headers)[0] == status


def test_a_key_guards_the_models(model):
    with running(Catalog({"toy": model}), "s3cret") as port:
        for wrong in ("", "Bearer", "Bearer s3cre", "Bearer s3cret2", "Basic s3cret", "Bearer sécret"):
            headers = {"Authorization": wrong}
            assert call(port, body=ASK, headers=headers)[0] == call(port, "/models", headers=headers)[0] == 401
        assert call(port, body=ASK, headers={"Authorization": "Bearer s3cret", "Host": "example.org"})[0] == 200
        assert call(port, "/health")[0] == 200
        assert call(port, "/openapi.json")[1]["paths"]["/rewrite"]["post"]["security"] == [{"key": []}]


def test_openapi_is_whole(port):
    _, spec = call(port, "/openapi.json")
    assert set(spec["paths"]) == {"/rewrite", "/models", "/health"}
    asked = spec["paths"]["/rewrite"]["post"]["requestBody"]["content"]["application/json"]["schema"]
    assert set(asked["properties"]) == {"texts", "model", *Options.model_fields}
    references = set(re.findall(r'"\$ref": "(.*?)"', json.dumps(spec)))
    assert "#/components/schemas/Edit" in references
    assert references <= {f"#/components/schemas/{name}" for name in spec["components"]["schemas"]}
    assert call(port, "/docs")[0] == 404


def test_32_clients_get_their_own_texts():
    load = runpy.run_path(str(ROOT / "benchmarks" / "load.py"))
    texts = [f"{text} {number}" for number, text in enumerate(toy.chinese(320)["negative"])]
    with load["serving"](SAVED) as url:
        results = [load["measure"](url, texts, "positive", batch, clients=32) for batch in (1, 7)]
        assert load["measure"](url, texts[:3], "nonesuch").errors == 3
    assert [(result.errors, result.mixed_up) for result in results] == [(0, 0), (0, 0)]
    assert not load["belongs"]([{"source": "mine", "text": "yours", "edits": []}], ["mine"])


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_ctrl_c_lets_a_request_finish_and_nothing_is_logged():
    command = [sys.executable, "-m", "retone", "serve", "--model", SAVED, "--port", "0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=os.environ | {"RETONE_API_KEY": "s3cret\n"}, **pipes) as server:
        try:
            port = int(re.search(r"edit-format-1 at http://127.0.0.1:(\d+)", server.stderr.readline())[1])
            body = json.dumps(ASK).encode()
            headers = {"Authorization": "Bearer s3cret", "Content-Length": str(len(body))}
            slow = send(port, body=body[:9], headers=headers)
            assert call(port, "/rewrite?text=secret", ASK)[0] == 401
            server.send_signal(signal.SIGINT)
            time.sleep(0.3)
            slow.send(body[9:])
            assert answer(slow)[0] == 200
            assert (server.communicate(timeout=30), server.returncode) == (("", ""), 0)
        finally:
            server.kill()


def test_it_says_why_it_cannot_start(cli, monkeypatch):
    monkeypatch.delenv("RETONE_API_KEY", raising=False)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} is in use" in cli("serve", "--port", port, code=1)[1]
        assert "Set RETONE_API_KEY" in cli("serve", "--host", "0.0.0.0", "--port", port, code=1)[1]
