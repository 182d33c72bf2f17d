"""An evaluation as a table, and as one self-contained page."""

import random
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Any

import jinja2
import regex

from retone.evaluation.evaluate import Evaluation
from retone.evaluation.normalize import normalize
from retone.evaluation.systems import COPY, System
from retone.evaluation.testset import Direction

COLUMNS = {
    "accuracy": "accuracy",
    "self_bleu": "self-BLEU",
    "ref_bleu": "ref-BLEU",
    "chrf": "chrF",
    "mean": "mean",
    "g": "G",
    "perplexity": "perplexity",
    "unchanged": "unchanged",
}
SAMPLES = 40
# With the space after it. A contraction is one word, however it is spaced.
_WORD = regex.compile(r"(?i)(?:\p{Han}|[^\W\p{Han}]+(?: n['’]t\b| ?['’] ?(?:[stdm]|ve|ll|re)\b)?|\S)\s*")


def table(rows: list[dict[str, Any]], directions: bool = True) -> list[list[str]]:
    """A header, then each system overall and in each direction. A cell gives a score and half its interval."""
    shown = [name for name in COLUMNS if rows[0][name] is not None]

    def cells(row: dict[str, Any]) -> Iterator[str]:
        for name in shown:
            low, high = row["intervals"][name]
            yield f"{row[name]:.1f} ±{(high - low) / 2:.1f}"

    lines = [["system", *(COLUMNS[name] for name in shown)]]
    for row in rows:
        lines.append([row["system"], *cells(row)])
        if directions and len(row["directions"]) > 1:
            lines += [["  " + part["direction"], *cells(part)] for part in row["directions"]]
    return lines


def footnotes(rows: list[dict[str, Any]]) -> list[str]:
    first = rows[0]
    notes = [
        f"{first['texts']:,} texts. ± is half of a 95% bootstrap interval.",
        f"The {first['judge']} judge is right on {first['judge_accuracy']:.1f}% of real texts.",
        f"mean = (accuracy + self-BLEU) / 2. G = sqrt(accuracy x ref-BLEU). BLEU: {first['bleu_signature']}",
    ]
    if first["perplexity_measure"]:
        notes.append(f"Fluency is {first['perplexity_measure']}; the copy row gives that of real text.")
    return notes


def fallback_notes(rows: list[dict[str, Any]]) -> list[str]:
    return [
        f"{row['system']} fell back to the input, wholly or in part, for {row['failed']:.1f}% of texts. "
        f"With default options it rewrites {row['rewritten_by_default']:.1f}%."
        for row in rows
        if "failed" in row
    ]


def marked(source: str, output: str) -> list[tuple[str, str]]:
    """The output and what it dropped from the source, in runs that are each "kept", "old" or "new"."""
    old, new = (_WORD.findall(text) for text in (source, output))
    old_keys, new_keys = (["".join(normalize(word).split()) for word in words] for words in (old, new))
    runs = []
    for tag, old_start, old_end, start, end in SequenceMatcher(None, old_keys, new_keys, autojunk=False).get_opcodes():
        dropped, written = "".join(old[old_start:old_end]), "".join(new[start:end])
        runs += [(written, "kept")] if tag == "equal" else [(dropped, "old"), (written, "new")]
    return [run for run in runs if run[0]]


def samples(directions: list[Direction], systems: list[System]) -> list[tuple[str, str, list[Any]]]:
    """Inputs drawn at random, each with its direction and every system's marked output."""
    inputs = [(direction.name, text) for direction in directions for text in direction.texts]
    return [
        (*inputs[at], [(s.name, marked(inputs[at][1], s.outputs[at])) for s in systems if s.name != COPY])
        for at in sorted(random.Random(0).sample(range(len(inputs)), min(SAMPLES, len(inputs))))
    ]


def page(template: str, **values: Any) -> str:
    pages = jinja2.Environment(loader=jinja2.PackageLoader(__package__), autoescape=True, trim_blocks=True)
    return pages.get_template(template).render(values)


def html_report(evaluation: Evaluation, title: str) -> str:
    rows, drawn = evaluation.rows, samples(evaluation.directions, evaluation.systems)
    notes = footnotes(rows) + fallback_notes(rows)
    return page("evaluation.html", title=title, table=table(rows), notes=notes, samples=drawn)
