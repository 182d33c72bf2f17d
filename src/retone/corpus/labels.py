"""From a labelled table to texts by style: which columns to use, and which labels make which style."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from retone.console import note
from retone.corpus.tables import Table, cell_text, find_column, fold
from retone.errors import RetoneError, unknown

MAX_STYLES = 50
StyleLabels = Mapping[str, Sequence[object] | str | int]


def _label(cell: object) -> str:
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", fold(cell_text(cell)))


def _is_wordy(cells: list[str]) -> bool:
    """Unlike ids and dates."""
    filled = [cell for cell in cells[:2_000] if cell.strip()]
    wordy = sum(bool(re.search(r"[^\W\d]\W*\s+[^\W\d]|[\u4e00-\u9fff].{2}", cell)) for cell in filled)
    return wordy > len(filled) / 2


def _is_text(cells: list[str]) -> bool:
    return _is_wordy(cells) and not _is_label(cells)


def _is_label(cells: list[str]) -> bool:
    filled = [_label(cell) for cell in cells if cell.strip()]
    short = sum(map(len, filled)) <= 20 * len(filled)
    return short and 2 <= len(set(filled)) <= min(MAX_STYLES, max(2, len(filled) // 4))


def _choose_column(table: Table, role: str, name: str | None, taken: int | None = None) -> int:
    """The column named, or else the only one that can play the role of "text" or "label"."""
    if name is not None:
        return find_column(name, table.names)
    others = [at for at in range(len(table.names)) if at != taken and any(table.column(at))]
    fits = [at for at in others if (_is_text if role == "text" else _is_label)(table.column(at))]
    if role == "label" and len(others) == 1 and len(set(table.column(others[0]))) <= 2:
        fits = others  # So that "only one style" is the message.
    if len(fits) == 1:
        return fits[0]
    paired = " If each column is a style, pass --paired." if role == "text" and fits else ""
    raise RetoneError(
        f"Cannot tell which column holds the {role}. Name it with --{role}. "
        f"The columns are: {', '.join(table.names)}.{paired}"
    )


def column_to_rewrite(sample: Table, name: str | None) -> int:
    """The column named, or else the only one of text."""
    if name is not None:
        return find_column(name, sample.names)
    columns = range(len(sample.names))
    wordy = [at for at in columns if _is_wordy(sample.column(at))]
    fits = [at for at in wordy if not _is_label(sample.column(at))] or wordy or columns
    if len(fits) != 1:
        names = ", ".join(sample.names)
        raise RetoneError(f"Cannot tell which column to rewrite. Name it with --column. The columns are: {names}.")
    heading = sample.names[fits[0]]
    if re.search(r"(\s\S+){3}|[\u4e00-\u9fff].{7}|[!。！]|\s\S+\.$", heading):
        raise RetoneError(
            f"The table seems to have no header: {heading!r:.60} reads like a text. "
            "Add a row of column names or, if that is the column's name, give it with --column."
        )
    return fits[0]


class Labelled(NamedTuple):
    """A table's rows, in order."""

    styles: list[str]
    texts: list[str]
    labels: list[str]
    style_of: dict[str, str]  # For each label that a style takes.

    def texts_by_style(self) -> dict[str, list[str]]:
        texts: dict[str, list[str]] = {style: [] for style in self.styles}
        for text, label in zip(self.texts, self.labels, strict=True):
            if text.strip() and label in self.style_of:
                texts[self.style_of[label]].append(text)
        return texts


def read_labelled(table: Table, text: str | None, label: str | None, styles: StyleLabels | None) -> Labelled:
    """Find the columns and each label's style, and tell which rows will be skipped."""
    text_at = _choose_column(table, "text", text)
    label_at = _choose_column(table, "label", label, taken=text_at)
    if text_at == label_at:
        raise RetoneError(f"The column {table.names[text_at]!r} cannot hold both the text and the label.")
    labels = list(map(_label, table.column(label_at)))
    if (heading := _label(table.names[label_at])) and labels.count(heading) > len(labels) / 20:
        raise RetoneError("The table has no header: its first row is an example. Add a row of column names.")
    found = sorted(set(labels) - {""})
    style_of = _map_labels(styles, found) if styles else {label: label for label in found}
    if len(style_of) > MAX_STYLES and not styles:
        raise RetoneError(
            f"Column {table.names[label_at]!r} has {len(found)} labels ({', '.join(found[:8])}, ...), and a model "
            f"holds at most {MAX_STYLES} styles. Name another with --label, or group labels with --style."
        )
    texts = table.column(text_at)
    skipped = Counter(
        "no text" if not cell.strip() else f"the label {name!r}" if name else "no label"
        for cell, name in zip(texts, labels, strict=True)
        if not (cell.strip() and name in style_of)
    )
    note(f"Text from column {table.names[text_at]!r}, labels from {table.names[label_at]!r}.")
    for reason, count in skipped.most_common():
        note(f"Skipped {count:,} row{'s' * (count > 1)} with {reason}.")
    return Labelled(list(dict.fromkeys(style_of.values())), texts, labels, style_of)


def members(labels: Sequence[object] | str | int) -> Sequence[object]:
    """A style may be given one label, or several."""
    return [labels] if isinstance(labels, str | int) else labels


def _map_labels(styles: StyleLabels, found: list[str]) -> dict[str, str]:
    style_of: dict[str, str] = {}
    for style, labels in styles.items():
        for label in map(_label, members(labels)):
            if label not in found:
                raise unknown("label", label, found[:MAX_STYLES])
            if style_of.setdefault(label, style) != style:
                raise RetoneError(f"The label {label!r} is given to both {style_of[label]!r} and {style!r}.")
    return style_of
