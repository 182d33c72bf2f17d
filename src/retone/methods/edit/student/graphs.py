"""Exported graphs, run by onnxruntime on the CPU."""

from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
import onnxruntime

Graphs = Callable[..., list[np.ndarray]]  # (name, *inputs) -> outputs


class OnnxGraphs:
    def __init__(self, folder: Path, names: Iterable[str] = ("read", "step", "write")) -> None:
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3
        options.intra_op_num_threads = 1  # Whole batches share out the cores better than single products do.
        self.sessions = {
            name: onnxruntime.InferenceSession(folder / f"{name}.onnx", options, ["CPUExecutionProvider"])
            for name in names
        }
        self.inputs = {name: [item.name for item in session.get_inputs()] for name, session in self.sessions.items()}

    def __call__(self, name: str, *inputs: np.ndarray) -> list[np.ndarray]:
        return self.sessions[name].run(None, dict(zip(self.inputs[name], inputs, strict=True)))
