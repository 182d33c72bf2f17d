"""The one error that users see, and helpers that word it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class RetoneError(ValueError):
    """A mistake that the user can put right. The message names the cause and the remedy."""


def unknown(kind: str, name: object, choices: Iterable[str]) -> RetoneError:
    """The error for a mistyped name."""
    options = list(choices)
    close = get_close_matches(str(name).lower(), options, n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    return RetoneError(f"Unknown {kind} {name!r}.{hint} Choose from: {', '.join(options)}.")


@contextmanager
def needs_extra(extra: str, job: str) -> Iterator[None]:
    """Turn a missing optional dependency into the command that installs it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise RetoneError(
            f"{job} needs the package {error.name!r}, which comes with retone's {extra!r} extra. "
            f'In a clone of retone, run: pip install ".[{extra}]"'
        ) from error
