"""Which sentences need rewriting: the detector's view, with what the critic, the ear and the student add to it."""

from collections.abc import Sequence
from functools import partial
from itertools import compress
from typing import TYPE_CHECKING

import numpy as np

from retone.detector import MARGIN
from retone.methods.base import Sentence
from retone.methods.edit.cores import in_batches
from retone.methods.edit.grammar import split_negations
from retone.methods.edit.reading import read
from retone.methods.edit.search import wish_to_edit

if TYPE_CHECKING:
    from retone.methods.edit.editor import Editor

SURE, SURER = 4.0, 3.5  # A lead of the detector's that needs no marker, and how much more beside a trusted student.
ENOUGH_SIGNS = 0.52  # In strong markers.
LEADS_IN_A_MARKER = 8.0  # How many log-odds say as much as a strong marker does.
IDLE_WISH, MOST_WISH = 2.0, 6.0  # The student's wish to edit says nothing at the first, and no more past the second.
WISH = 0.35  # In strong markers.
WATCHED_MARKER = 0.15


def needs_rewriting(editor: Editor, sentences: Sequence[Sentence], leads: np.ndarray, target: int) -> np.ndarray:
    if target in editor.watches:
        if (doubtful := ~(marked := leads >= MARGIN)).any():
            marked[doubtful] = in_batches(partial(_suspected, editor, target), list(compress(sentences, doubtful)))
        return marked
    taste = editor.tastes[target]
    sure = SURE + SURER * taste.trust
    marked = leads >= (MARGIN if taste.paired else sure)
    if (doubtful := ~marked & (leads > -sure)).any():
        # Topics sway the detector, so here it has only a part of the say.
        signs = in_batches(partial(_signs, editor, target), list(compress(sentences, doubtful)))
        marked[doubtful] = signs + leads[doubtful] / LEADS_IN_A_MARKER > ENOUGH_SIGNS
    return marked


def _suspected(editor: Editor, target: int, sentences: list[Sentence]) -> np.ndarray:
    """For a watched target, where any one sign is enough."""
    words, styles = [split_negations(s.words) for s in sentences], np.array([s.style for s in sentences])
    opinion = editor.critic.review(words, styles, target)
    marked = (opinion.strongest() > WATCHED_MARKER) | (opinion.margin < 0)
    marked |= editor.watches[target].suspects(words) > 0
    marked[~marked] = editor.tempted(list(compress(words, ~marked)), target)
    return marked


def _signs(editor: Editor, target: int, sentences: list[Sentence]) -> np.ndarray:
    """How much the strongest marker, the ear and the student say against the target style, in strong markers."""
    taste, sentences = editor.tastes[target], [s._replace(words=split_negations(s.words)) for s in sentences]
    words, styles = [s.words for s in sentences], np.array([s.style for s in sentences])
    signs = editor.critic.review(words, styles, target).strongest()
    if (marked := signs >= taste.least_marker).any():
        signs[marked] -= editor.review(list(compress(words, marked)), styles[marked], target).margin / LEADS_IN_A_MARKER
        if taste.trust:
            reading = read(editor.graphs, editor.pieces, list(compress(sentences, marked)), target)
            signs[marked] += taste.trust * WISH * (wish_to_edit(editor.graphs, reading).clip(max=MOST_WISH) - IDLE_WISH)
    return np.where(marked, signs, -np.inf)
