"""A corpus folder, and the account of how it was made."""

import tempfile
from collections.abc import Sized
from dataclasses import dataclass, field
from pathlib import Path

from retone.errors import RetoneError

Files = dict[str, list[str]]  # The lines of each file, by a name such as "train/positive".


@dataclass
class Ledger:
    """How many texts each step left."""

    steps: list[tuple[str, int]] = field(default_factory=list)

    def record(self, step: str, left: Sized | int) -> None:
        self.steps.append((step, left if isinstance(left, int) else len(left)))

    def __str__(self) -> str:
        width = max(len(step) for step, _ in self.steps)
        lines, before = [f"{'step':{width}}  {'change':>9}  {'left':>9}"], None
        for step, left in self.steps:
            change = "" if before is None else f"{left - before:+,}" if left != before else "0"
            lines.append(f"{step:{width}}  {change:>9}  {left:>9,}")
            before = left
        return "\n".join(lines)


def check_free(out: Path) -> None:
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise RetoneError(f"{out} is {'not empty' if out.is_dir() else 'a file'}. Choose another --out.")


def write_corpus(out: Path, files: Files, ledger: Ledger, about: str) -> str:
    """Write the files, and a README that tells where they came from. Return what it says."""
    width = max(map(len, files)) + len(".txt")
    sizes = "\n".join(f"{name + '.txt':{width}}  {len(lines):>9,}" for name, lines in files.items())
    account = f"{about}\n\n{ledger}\n\n{sizes}"
    check_free(out)
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out, prefix=".writing-") as temporary:
        staged = Path(temporary)
        for name, lines in files.items():
            path = staged / f"{name}.txt"
            path.parent.mkdir(exist_ok=True)
            path.write_text("".join(line + "\n" for line in lines), encoding="utf-8", newline="\n")
        (staged / "README").write_text(account + "\n", encoding="utf-8")
        # With train/ last, a folder that can be trained on is whole.
        for part in sorted(staged.iterdir(), key=lambda part: part.name == "train"):
            part.rename(out / part.name)
    return account
