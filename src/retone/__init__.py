"""retone learns writing styles from example texts, and rewrites text from one style into another."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from retone.api import add_style, load, train
    from retone.errors import RetoneError
    from retone.model import Model
    from retone.rewriter import Rewrite
    from retone.text.edits import Edit

__all__ = ["Edit", "Model", "RetoneError", "Rewrite", "add_style", "load", "train"]
_MODULES = {"Edit": "text.edits", "Model": "model", "Rewrite": "rewriter", "RetoneError": "errors"}


def __getattr__(name: str) -> Any:
    """Import on first use, so that the command line starts at once."""
    if name not in __all__:
        raise AttributeError(f"module 'retone' has no attribute {name!r}")
    return getattr(import_module(f"retone.{_MODULES.get(name, 'api')}"), name)
