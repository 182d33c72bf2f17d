"""Where things go in the chart of style against content. The page's template draws it as SVG."""

import math
from typing import Any, NamedTuple

LEFT, TOP, WIDTH, HEIGHT = 46, 14, 480, 380  # The plotting area, in pixels.
LETTER, LINE = 5.2, 10  # The size of a label's letters.


class Point(NamedTuple):
    x: float
    y: float
    tip: str
    label: str = ""
    label_side: int = -1  # Left, or 1 for right.
    main: bool = False  # At strength 1.


class Chart(NamedTuple):
    x_ticks: dict[int, float]
    y_ticks: dict[int, float]
    curves: list[list[Point]]
    peers: list[Point]


def chart(runs: list[dict[str, Any]], peers: list[dict[str, Any]], content: str) -> Chart:
    """Accuracy against the score named `content`: a curve over strength for each run, and a point for each peer."""
    scores = [*peers, *(point for run in runs for point in run["curve"])]
    most = 10 * max(1, math.ceil(max(point[content] for point in scores) / 10))
    x_ticks = {value: LEFT + WIDTH * value / most for value in range(0, most + 1, 10)}
    y_ticks = {value: TOP + HEIGHT * (1 - value / 100) for value in range(0, 101, 10)}

    def place(point: dict[str, Any], name: str) -> Point:
        x, y = LEFT + WIDTH * point[content] / most, TOP + HEIGHT * (1 - point["accuracy"] / 100)
        tip = f"{name}: accuracy {point['accuracy']:.1f}, BLEU {point[content]:.1f}"
        return Point(round(x, 1), round(y, 1), tip, main=point.get("strength") == 1)

    curves = [[place(at, f"{run['system']} at strength {at['strength']:g}") for at in run["curve"]] for run in runs]
    points = [place(peer, peer["system"]) for peer in peers]
    taken = [(p.x - 3, p.x + 3, p.y) for p in [*points, *(point for curve in curves for point in curve)]]
    return Chart(
        x_ticks, y_ticks, curves, [_labelled(p, peer["system"], taken) for p, peer in zip(points, peers, strict=True)]
    )


def _labelled(point: Point, name: str, taken: list[tuple[float, float, float]]) -> Point:
    """The point, with its name on a side where no other point or name is."""
    width = LETTER * len(name)
    for left in (point.x - 5 - width, point.x + 5):
        right = left + width
        crowded = any(start < right and left < end and abs(y - point.y) < LINE for start, end, y in taken)
        if left >= LEFT and right <= LEFT + WIDTH and not crowded:
            taken.append((left, right, point.y))
            return point._replace(label=name, label_side=1 if left > point.x else -1)
    return point
