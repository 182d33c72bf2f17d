"""A benchmark's results as JSON, as a Markdown table, and as one self-contained page."""

import json
from pathlib import Path
from typing import Any

from filelock import FileLock

from retone.console import clock, note
from retone.evaluation import report
from retone.evaluation.benchmark.chart import chart
from retone.evaluation.benchmark.results import Results, read_peers, score
from retone.evaluation.benchmark.runs import Runs
from retone.evaluation.markdown import markdown_table
from retone.evaluation.scorer import Scorer
from retone.files.streams import write_whole


def table(results: Results) -> list[list[str]]:
    header, *lines, copy = report.table(results.rows, directions=False)
    timed = [
        [*line, clock(row["training_seconds"]), f"{row['texts_per_second']:,.0f}"]
        for line, row in zip(lines, results.rows[:-1], strict=True)
    ]
    return [[*header, "training", "texts/s"], *timed, [*copy, "", ""]]


def footnotes(results: Results) -> list[str]:
    hardware = "; ".join(dict.fromkeys(row["hardware"] for row in results.rows[:-1]))
    return [*report.footnotes(results.rows), f"Scores and speed are at strength 1. Training is in m:ss, on {hardware}."]


def _runs_table(runs: list[dict[str, Any]]) -> list[list[str]]:
    lines = [["run", "method", "settings given", "fell back", "rewritten by default", "hardware"]]
    for row in runs:
        recipe = row["recipe"]
        given = recipe["settings"] | {key: recipe[key] for key in ("minutes", "seed", "beam") if recipe[key]}
        settings = " ".join(f"{key}={value}" for key, value in given.items())
        shares = [f"{row[name]:.1f}%" for name in ("failed", "rewritten_by_default")]
        lines.append([row["system"], recipe["method"], settings, *shares, row["hardware"]])
    return lines


def _peers_table(peers: list[dict[str, Any]]) -> list[list[str]]:
    shown = [name for name in report.COLUMNS if peers and name in peers[0]]
    lines = [[peer["system"], *(f"{peer[name]:.1f}" for name in shown)] for peer in peers]
    return [["peer", *(report.COLUMNS[name] for name in shown)], *lines]


def html(results: Results, title: str) -> str:
    *runs, copy = results.rows
    axes = [name for name in ("self_bleu", "ref_bleu") if copy[name] is not None]
    return report.page(
        "benchmark.html",
        title=title,
        table=table(results),
        notes=footnotes(results),
        charts={report.COLUMNS[axis]: chart(runs, [copy, *results.peers], axis) for axis in axes},
        runs=_runs_table(runs),
        peers=_peers_table(results.peers),
        samples=report.samples(results.directions, results.systems),
    )


def publish(runs: Runs, peers: Path | None, scorer: Scorer, title: str) -> Results:
    """Score every finished run, and write the three files beside them."""
    # Processes that share the folder take turns, so the last one to write has seen every run.
    with FileLock(runs.folder / ".report.lock"):
        results = score(runs.records(), read_peers(peers, runs.directions) if peers else [], scorer)
        everything = {"title": title, "rows": results.rows, "peers": results.peers}
        write_whole(runs.folder / "results.json", json.dumps(everything, ensure_ascii=False, indent=2) + "\n")
        write_whole(runs.folder / "results.md", markdown_table(table(results), footnotes(results)))
        write_whole(runs.folder / "report.html", html(results, title))
    note(f"Wrote results.json, results.md and report.html in {runs.folder}.")
    return results
