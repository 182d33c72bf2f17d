"""Which sentences need rewriting: the detector's view, with what the critic, the ear and the student add to it."""

from collections.abc import Sequence
from functools import partial
from itertools import compress
from typing import TYPE_CHECKING

import numpy as np

from retone.detector import MARGIN
from retone.methods.base import Sentence
from retone.methods.edit.cores import in_batches
from retone.methods.edit.grammar.mending import split_negations
from retone.methods.edit.judging.critic import words_and_styles
from retone.methods.edit.rewriting.need import is_needed
from retone.methods.edit.student.reading import read
from retone.methods.edit.student.search import wish_to_edit

if TYPE_CHECKING:
    from retone.methods.edit.rewriting.editor import Editor

SURE, SURER = 4.0, 3.5  # A lead of the detector's that needs no marker, and how much more beside a trusted student.
ENOUGH_SIGNS = 0.52  # In strong markers.
LEADS_IN_A_MARKER = 8.0  # How many log-odds say as much as a strong marker does.
WATCHED_MARKER = 0.15


def needs_rewriting(editor: Editor, sentences: Sequence[Sentence], leads: np.ndarray, target: int) -> np.ndarray:
    taste, watched = editor.tastes[target], target in editor.watches
    sure = SURE + SURER * taste.trust
    marked = leads >= (MARGIN if watched or taste.paired else sure)
    doubtful = ~marked & (watched or leads > -sure)
    if not (asked := [s._replace(words=split_negations(s.words)) for s in compress(sentences, doubtful)]):
        return marked
    if watched or editor.trusting:
        marked[doubtful] = in_batches(partial(_suspected if watched else _needed, editor, target), asked)
    else:  # Topics sway the detector, so here it has only a part of the say.
        signs = in_batches(partial(_signs, editor, target), asked)
        marked[doubtful] = signs + leads[doubtful] / LEADS_IN_A_MARKER > ENOUGH_SIGNS
        if target in editor.urges:
            marked[doubtful] |= in_batches(lambda batch: editor.tempted([s.words for s in batch], target), asked)
    return marked


def _suspected(editor: Editor, target: int, sentences: list[Sentence]) -> np.ndarray:
    """For a watched target, where any one sign is enough."""
    words, styles = words_and_styles(sentences)
    opinion = editor.critic.review(words, styles, target)
    marked = (opinion.strongest() > WATCHED_MARKER) | (opinion.margin < 0)
    marked |= editor.watches[target].suspects(words) > 0
    marked[~marked] = editor.tempted(list(compress(words, ~marked)), target)
    return marked


def _needed(editor: Editor, target: int, sentences: list[Sentence]) -> np.ndarray:
    def wishes(rows: np.ndarray) -> np.ndarray:
        return wish_to_edit(editor.graphs, read(editor.graphs, editor.pieces, [sentences[at] for at in rows], target))

    return is_needed(editor.review(*words_and_styles(sentences), target), wishes)


def _signs(editor: Editor, target: int, sentences: list[Sentence]) -> np.ndarray:
    """How much the strongest marker and the ear say against the target style, in strong markers."""
    opinion = editor.review(*words_and_styles(sentences), target)
    marked = opinion.strongest() >= editor.tastes[target].least_marker
    return np.where(marked, opinion.strongest() - opinion.margin / LEADS_IN_A_MARKER, -np.inf)
