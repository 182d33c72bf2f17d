"""One spelling for every system's output, so that tokenization wins and loses nothing."""

import regex

_CONTRACTION = regex.compile(r" (?=n't\b)| ?' ?(?=(?:[stdm]|ve|ll|re)\b)")
_BEFORE_MARK = regex.compile(r" (?=[.,!?;:])")
_AROUND_HAN = regex.compile(r"(?<=[\p{Han}，。！？]) | (?=[\p{Han}，。！？])")


def normalize(text: str) -> str:
    """Lower-case, and close the spaces before punctuation, in contractions and between Chinese words."""
    text = " ".join(text.lower().replace("’", "'").split())
    text = _CONTRACTION.sub(lambda match: match[0].strip(), text).replace(" n't", "n't")
    return _AROUND_HAN.sub("", _BEFORE_MARK.sub("", text))
