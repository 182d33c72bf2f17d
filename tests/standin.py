"""A rewriter that swaps listed words at no cost, for the tests of what lies around a model."""

import re

from retone import Edit, Rewrite
from retone.rewriter import Rewriter
from retone.text.edits import apply_edits


class Swapper(Rewriter):
    def __init__(self, swaps=None):
        self.styles = ["negative", "positive"]
        self.swaps = swaps or {"bad": "good", "很差": "很好"}
        self.pattern = re.compile("|".join(map(re.escape, self.swaps)))
        self.seen = 0

    def model_for(self, sentence):
        return None

    def stream(self, texts, options):
        for text in texts:
            self.seen += 1
            edits = [Edit(*match.span(), match[0], self.swaps[match[0]]) for match in self.pattern.finditer(text)]
            status = "failed" if "hopeless" in text else "rewritten" if edits else "already"
            yield [Rewrite(text, apply_edits(text, edits), status, 1.0, edits)]
