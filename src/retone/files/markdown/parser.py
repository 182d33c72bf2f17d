"""CommonMark with GitHub's tables and strikethrough, parsed so that inline tokens spell out their source."""

import re
from collections.abc import Callable

from markdown_it import MarkdownIt, rules_inline
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

Rule = Callable[[StateInline, bool], bool]
# Common extensions, which CommonMark takes for text.
_EXTENSIONS = re.compile(
    "|".join(
        [
            r"\[\^[^\]\s]{1,100}\]:?",  # Footnotes.
            r"!?\[\[[^\]\n]{1,500}\]\]",  # Wiki links.
            r"\$\$[^$]{1,5000}\$\$|\$(?!\s)[^$\n]{1,500}(?<!\s)\$(?!\d)",  # Mathematics.
            r"(?<!\w):[a-z_+-]{1,50}:",  # Emoji.
            r"^(?::::|!!! )[^\n]*",  # Admonitions.
            r"\{%.{1,500}?%\}|\{\{.{1,500}?\}\}",  # Templates.
            r"<(a|code|kbd|samp|var|tt)\b[^<>]{0,500}>.{0,2000}?</\1>",  # Links and code in HTML.
        ]
    ),
    re.M | re.S | re.I,
)


def _extension(state: StateInline, silent: bool) -> bool:
    match = _EXTENSIONS.match(state.src, state.pos, state.posMax)
    state.pos = match.end() if match else state.pos
    return bool(match)


def _verbatim(rule: Rule, kind: str) -> Rule:
    """A rule that reads what `rule` does, but gives one token with the source of it."""

    def read(state: StateInline, silent: bool) -> bool:
        start = state.pos
        if not rule(state, True):
            return False
        if not silent:
            state.push(kind, "", 0).content = state.src[start : state.pos]
        return True

    return read


PARSER = MarkdownIt("js-default", {"html": True}).disable(["inline", "newline"])
PARSER.validateLink = lambda url: True  # type: ignore[method-assign]
for name in ("backticks", "link", "image", "autolink", "html_inline"):
    PARSER.inline.ruler.at(name, _verbatim(getattr(rules_inline, name.replace("backticks", "backtick")), "kept"))
for name in ("escape", "entity"):
    PARSER.inline.ruler.at(name, _verbatim(getattr(rules_inline, name), "spelt"))
PARSER.inline.ruler.after("text", "extension", _verbatim(_extension, "kept"))


def inline_tokens(text: str, references: dict) -> list[Token]:
    """Tokens of the types `text`, `kept`, `spelt` (an escape or an entity), and those that open and close emphasis."""
    return PARSER.inline.parse(text, PARSER, references, [])


def block_types(text: str) -> list[str]:
    return [token.type for token in PARSER.parse(text)]
