"""Train an editor, from pairs or from unpaired examples, and save it."""

from functools import partial
from itertools import permutations
from pathlib import Path

from retone.methods.base import Search, Sentence, TrainingData
from retone.methods.edit import transfer
from retone.methods.edit.cores import in_batches
from retone.methods.edit.courses.paired import PairedCourse
from retone.methods.edit.courses.unpaired import UnpairedCourse
from retone.methods.edit.rewriting.editor import Editor
from retone.methods.edit.settings import Settings
from retone.methods.edit.teaching.lessons import Pair, commonest_edits
from retone.run import Run
from retone.text.tokens import Words


def train(data: TrainingData, settings: Settings, run: Run, folder: Path) -> dict[str, float]:
    course = (PairedCourse if data.paired else UnpairedCourse)(data, settings, run, folder)
    editor = course.teach()
    editor.commonest = commonest_edits(_demonstrate(editor, course.styles), data.styles)
    transfer.save(editor, folder)
    return {}


def _demonstrate(editor: Editor, styles: list[list[Words]]) -> list[Pair]:
    """The editor's rewrites of some training sentences."""
    pairs = []
    directions = [pair for pair in permutations(range(len(styles)), 2) if pair[1] in editor.tastes]
    for source, target in directions:
        style = styles[source]
        sample = [Sentence(words, source) for words in style[:: len(style) * len(directions) // 2_000 + 1]]
        found = in_batches(partial(editor.propose, target=target, options=Search(beam=1)), sample)
        pairs += [Pair(s.words, best[0].words, source, target) for s, best in zip(sample, found, strict=True)]
    return pairs
