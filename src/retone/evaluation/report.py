"""An evaluation as a table, and as one self-contained page."""

import random
from collections.abc import Iterator
from difflib import SequenceMatcher
from importlib.resources import files
from typing import Any

import jinja2
import regex

from retone.evaluation.evaluate import COPY, Evaluation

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


def table(rows: list[dict[str, Any]]) -> list[list[str]]:
    """A header, then each system overall and in each direction. A cell gives a score and half its interval."""
    shown = [name for name in COLUMNS if rows[0][name] is not None]

    def cells(row: dict[str, Any]) -> Iterator[str]:
        for name in shown:
            low, high = row["intervals"][name]
            yield f"{row[name]:.1f} ±{(high - low) / 2:.1f}"

    lines = [["system", *(COLUMNS[name] for name in shown)]]
    for row in rows:
        lines.append([row["system"], *cells(row)])
        if len(row["directions"]) > 1:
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
    if "failed" in first:
        notes.append(
            f"{first['system']} fell back to the input, wholly or in part, for {first['failed']:.1f}% of texts. "
            f"With default options it rewrites {first['rewritten_by_default']:.1f}%."
        )
    return notes


def _marked(source: str, output: str) -> list[tuple[str, bool]]:
    """The output in runs, each with whether it is new."""
    old, new = (regex.findall(r"\p{Han}|[^\W\p{Han}]+\s*|.\s*", text) for text in (source, output))
    old_keys, new_keys = ([word.strip().lower() for word in words] for words in (old, new))
    matcher = SequenceMatcher(None, old_keys, new_keys, autojunk=False)
    return [("".join(new[start:end]), tag != "equal") for tag, _, _, start, end in matcher.get_opcodes()]


def html_report(evaluation: Evaluation, title: str) -> str:
    inputs = [(direction.name, text) for direction in evaluation.directions for text in direction.texts]
    samples = [
        (*inputs[at], [(s.name, _marked(inputs[at][1], s.outputs[at])) for s in evaluation.systems if s.name != COPY])
        for at in sorted(random.Random(0).sample(range(len(inputs)), min(SAMPLES, len(inputs))))
    ]
    template = jinja2.Template(files(__package__).joinpath("report.html").read_text("utf-8"), autoescape=True)
    return template.render(title=title, table=table(evaluation.rows), notes=footnotes(evaluation.rows), samples=samples)
