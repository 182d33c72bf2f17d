"""Save and open a trained editor. Rewriting needs no torch, and runs on the CPU whatever the device."""

from dataclasses import asdict
from pathlib import Path

from tokenizers import Tokenizer

from retone.methods.edit.judging.critic import Critic
from retone.methods.edit.judging.ear import Ear
from retone.methods.edit.judging.watch import Watch
from retone.methods.edit.rewriting.editor import Editor
from retone.methods.edit.rewriting.taste import Taste
from retone.methods.edit.settings import Settings
from retone.methods.edit.student import pieces
from retone.methods.edit.student.endings import Endings
from retone.methods.edit.student.graphs import OnnxGraphs
from retone.methods.edit.student.phrasebook import Phrasebook
from retone.store import read_json, write_json

FILE = "editor.json"


def load(folder: Path, settings: Settings, device: str) -> Editor:
    saved = read_json(folder / FILE)
    # Version 1 has no ear, and its student needs a wider first search.
    ear, defaults = (Ear.load(folder), {}) if saved.get("ear") else (None, {"beam": 3})
    for taste in saved["tastes"].values():
        taste.pop("ease", None)  # Up to version 5, it shifted the confidence of a paired model.
    tastes = {int(target): Taste(**defaults | taste) for target, taste in saved["tastes"].items()}
    wordpieces = pieces.Pieces(Tokenizer.from_file(str(folder / pieces.FILE)))
    watches = {int(target): Watch(markers, wordpieces) for target, markers in saved.get("watched", {}).items()}
    urges = {int(target): urge for target, urge in saved.get("urges", {}).items()}
    critic, words = Critic.load(folder), saved["words"]
    books = {int(target): Phrasebook.load(folder, name, words) for target, name in saved.get("phrasebooks", {}).items()}
    endings = {int(target): Endings(rules) for target, rules in saved.get("endings", {}).items()}
    graphs = OnnxGraphs(folder)
    return Editor(graphs, wordpieces, words, critic, ear, tastes, watches, books, urges, endings, saved["commonest"])


def save(editor: Editor, folder: Path) -> None:
    """Write all but the graphs."""
    editor.critic.save(folder)
    editor.pieces.tokenizer.save(str(folder / pieces.FILE), pretty=False)
    for book in editor.phrasebooks.values():
        book.save(folder)
    saved = {
        "words": editor.words,
        "ear": editor.ear is not None,
        "tastes": {target: asdict(taste) for target, taste in editor.tastes.items()},
        "watched": editor.forbidden,
        "urges": editor.urges,
        "phrasebooks": {target: book.name for target, book in editor.phrasebooks.items()},
        "endings": {target: endings.rules for target, endings in editor.endings.items()},
        "commonest": editor.commonest,
    }
    write_json(folder / FILE, saved)
