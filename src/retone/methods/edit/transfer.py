"""Open a trained editor. This needs no torch, and runs on the CPU whatever the device."""

from pathlib import Path

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from retone.methods.edit import pieces
from retone.methods.edit.critic import Critic
from retone.methods.edit.editor import Editor, Taste
from retone.methods.edit.settings import Settings
from retone.methods.edit.watch import Watch
from retone.store import read_json

FILE = "editor.json"
GRAPHS = ("read", "step", "write")


class OnnxGraphs:
    def __init__(self, folder: Path) -> None:
        providers = ["CPUExecutionProvider"]
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3
        # Three sessions take turns, and one's idle threads must not spin on the cores that the next needs.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        self.sessions = {
            name: onnxruntime.InferenceSession(folder / f"{name}.onnx", options, providers) for name in GRAPHS
        }
        self.inputs = {name: [item.name for item in session.get_inputs()] for name, session in self.sessions.items()}

    def __call__(self, name: str, *inputs: np.ndarray) -> list[np.ndarray]:
        return self.sessions[name].run(None, dict(zip(self.inputs[name], inputs, strict=True)))


def load(folder: Path, settings: Settings, device: str) -> Editor:
    saved = read_json(folder / FILE)
    tastes = {int(target): Taste(**taste) for target, taste in saved["tastes"].items()}
    wordpieces = pieces.Pieces(Tokenizer.from_file(str(folder / pieces.FILE)))
    watches = {int(target): Watch(markers, wordpieces) for target, markers in saved.get("watched", {}).items()}
    return Editor(
        OnnxGraphs(folder), wordpieces, saved["words"], Critic.load(folder), tastes, watches, saved["commonest"]
    )
