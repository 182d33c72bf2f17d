"""What the figures share: their fonts, and saving. No window or display is ever needed."""

from contextlib import AbstractContextManager
from functools import cache
from pathlib import Path

import matplotlib
from matplotlib import font_manager
from matplotlib.figure import Figure
from noto_cjk_sans_otc import FONT_PATH

from retone.files.streams import whole_file

# Matplotlib brings the first. The second comes as a package, because a machine may have no Chinese font of its own.
FAMILIES = ["DejaVu Sans", "Noto Sans CJK SC"]
DPI = 130


@cache
def _drawable() -> frozenset[int]:
    font_manager.fontManager.addfont(str(FONT_PATH))
    paths = (
        font_manager.findfont(font_manager.FontProperties(family=[family]), fallback_to_default=False)
        for family in FAMILIES
    )
    return frozenset(code for path in paths for code in font_manager.get_font(path).get_charmap())


def style() -> AbstractContextManager:
    _drawable()
    # Without the last two, a "$" in a label would start a formula.
    return matplotlib.rc_context(
        {"font.family": FAMILIES, "font.size": 9, "text.parse_math": False, "text.usetex": False}
    )


def legible(text: str) -> str:
    """A character that neither font has, such as a newer emoji, is spelt as its code point and not drawn as a box."""
    return "".join(character if ord(character) in _drawable() else f"U+{ord(character):X}" for character in text)


def save(content: Figure | str, path: Path) -> None:
    with whole_file(path) as draft:
        if isinstance(content, str):
            draft.write_text(content, encoding="utf-8")
        else:
            content.savefig(draft, format="png", dpi=DPI)
