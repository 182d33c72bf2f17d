import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from standin import Swapper

import retone
from retone import Edit
from retone.files import rewrite_file
from retone.text.edits import apply_edits

# "bad" must stay, and "poor" is prose.
PAGE = """\
---
# bad
title: bad
---
# A poor heading #

Also poor
---------

A poor [bad](http://bad.org/bad "bad"), ![bad](bad.png), [bad][ref], [ref], <http://bad.org> and `bad
bad`; **poor**, _very *poor*_ and ~~poor~~ &amp; \\*poor\\* <b title="bad">poor</b> <code>bad</code>[^bad]. $bad$ :bad:

1. poor
   - [ ] poor and
     poor\\
     poor

         bad

> [!NOTE]
> poor  
> > poor
lazily poor

| bad | bad |
|-----|-----|
| bad | bad |

```bad
bad
```

<div>
bad
</div>

<!-- bad -->

$$
bad
$$

[ref]: http://bad.org/bad
[^bad]: A poor note.
"""  # noqa: W291


@pytest.fixture(scope="module")
def rewritten(tmp_path_factory):
    folder = tmp_path_factory.mktemp("markdown")

    def run(text, model, output="u.md", **options):
        (folder / "t.md").write_bytes(text.encode())
        rewrite_file(
            Swapper(model) if isinstance(model, dict) else model,
            folder / "t.md",
            folder / output,
            "positive",
            **options,
        )
        return (folder / output).read_bytes().decode()

    return run


@pytest.mark.parametrize(("mark", "end"), [("", "\n"), ("\ufeff", "\r\n"), ("", "\r")])
def test_only_prose_changes(rewritten, mark, end):
    page = mark + PAGE.replace("\n", end)
    assert rewritten(page, {"poor": "fine", "bad": "good"}) == page.replace("poor", "fine")


@pytest.mark.parametrize(
    ("source", "swaps", "expected"),
    [
        ("> It was not\n> good at all.", {"not good": "really great"}, "> It was really\n> great at all."),
        ("It was\ndamn cold today.", {" damn": ""}, "It was\ncold today."),
        ("It was **damn** cold.", {"damn ": ""}, "It was cold."),
        ("It was **damn cold**.", {"damn ": ""}, "It was **cold**."),
        ("It was not *good*.", {"not good": "great"}, "It was *great*."),
        ("It was *so cold* here.", {"so ": "so very "}, "It was *so very cold* here."),
        ("What the f**k, don&#39;t.", {"the f**k, don't": "now"}, "What now."),
        ("So bad [a](b) here.", {"bad {\0}": "{\0} good"}, "So [a](b) good here."),
        ("质量很\n差，**不好**。", {"很差": "很好", "不": "很"}, "质量\n很好，**很好**。"),
        ("\u3000\n质量很差。", {"很差": "很好"}, "\u3000\n质量很好。"),
        ("---\n\nSo bad.\n\n---\n", {"bad": "good"}, "---\n\nSo good.\n\n---\n"),
    ],
)
def test_sentences_are_read_across_wraps_and_emphasis(rewritten, source, swaps, expected):
    assert rewritten(source, swaps) == expected


@pytest.mark.parametrize(("source", "swaps"), [("Damn - it", {"Damn ": ""}), ("so bad", {"bad": "*good*"})])
def test_a_rewrite_that_would_make_markup_fails(rewritten, source, swaps):
    record = json.loads(rewritten(source, swaps, "u.jsonl"))
    assert (record["text"], record["status"]) == (source, "failed")


def test_a_real_model_leaves_links_and_code(rewritten):
    model = retone.load("sentiment-en")
    record = json.loads(rewritten("- The food was\n  **bad**. See [bad](bad.md) and `bad`.", model, "u.jsonl"))
    assert "**bad**" not in record["text"] and "[bad](bad.md)" in record["text"] and "`bad`" in record["text"]
    assert apply_edits(record["source"], [Edit(**edit) for edit in record["edits"]]) == record["text"]


PIECES = ["poor", " poor ", "a", " ", "  ", "\t", "\n", "\n\n", "[a](b)", "<b>", "&amp;", "> ", "- ", "1. ", "# ", "好"]
DOCUMENTS = st.lists(st.sampled_from([*PIECES, *"*_`~\\[]|=\u3000\0", "**"]), max_size=25).map("".join)


@given(DOCUMENTS.filter(lambda text: text.count("\0") < 2))  # More NULs may pass for UTF-16.
def test_any_page_keeps_its_markup(rewritten, page):
    result = rewritten("So poor.\n\n" + page, {"poor": "fine"})
    assert result.replace("fine", "poor") == "So poor.\n\n" + page
    assert MarkdownIt().render(result).startswith("<p>So fine.</p>")
