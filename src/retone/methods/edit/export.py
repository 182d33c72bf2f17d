"""From the torch student to int8 ONNX graphs."""

import warnings
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper

from retone.methods.edit.network import Student

BLOCK = 128
SMALL = 4_096  # Matrices with fewer weights stay in fp32.


def export(student: Student, folder: Path, quantize: bool = True) -> None:
    student.cpu().eval()
    ids, state = (torch.tensor([[1, 2, 3, 4, 5], [1, 2, 3, -1, -1]]), torch.zeros(2, student.walker.lstm.hidden_size))
    inputs = {
        "read": {"pieces": ids, "firsts": torch.tensor([[0, 1, 2, 4], [0, 1, 2, 0]]), "targets": torch.tensor([0, 1])},
        "step": {"places": state, "previous": torch.tensor([0, 1]), "hidden": state + 1, "cell": state + 2},
        "write": {"thoughts": state},
    }
    for name, graph in student.graphs().items():
        examples, path = inputs[name], folder / f"{name}.onnx"
        axes = {key: {0: "batch", 1: key} if key in ("pieces", "firsts") else {0: "batch"} for key in examples}
        # These graphs have no control flow, so tracing is enough, and it spends next to none of the budget.
        with warnings.catch_warnings(action="ignore"), torch.no_grad():
            torch.onnx.export(
                graph.eval(),
                tuple(examples.values()),
                str(path),
                input_names=list(examples),
                dynamic_axes=axes,
                opset_version=20,
                dynamo=False,
            )
        if quantize:
            _quantize(model := onnx.load(path))
            onnx.save(model, path)


def _quantize(model: onnx.ModelProto) -> None:
    """Store large matrices in 8 bits.

    Products use MatMulNBits, which scales each row of its input apart. onnxruntime's dynamic quantization
    scales a whole batch at once, and a text's rewrite would then depend on the texts beside it.
    """
    graph = model.graph
    weights = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    large = {name for name, array in weights.items() if array.ndim == 2 and array.size >= SMALL}
    nodes = []
    for node in graph.node:
        if node.op_type in ("MatMul", "Gemm") and node.input[1] in large:
            transposed = any(attribute.name == "transB" and attribute.i for attribute in node.attribute)
            nodes += _product(node, weights[node.input[1]] if transposed else weights[node.input[1]].T, weights)
        elif node.op_type == "Gather" and node.input[0] in large:
            nodes += _lookup(node, weights[node.input[0]], weights)
        else:
            nodes.append(node)
    used = dict.fromkeys(name for node in nodes for name in node.input if name in weights)
    initializers = [numpy_helper.from_array(weights[name], name) for name in used]
    graph.CopyFrom(helper.make_graph(nodes, graph.name, graph.input, graph.output, initializers))
    model.opset_import.append(helper.make_opsetid("com.microsoft", 1))


def _int8(array: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    scales = np.abs(array).max(-1, keepdims=True).clip(1e-8) / 127
    return (array / scales).round().astype(np.int8), scales


def _product(node: onnx.NodeProto, matrix: np.ndarray, weights: dict[str, np.ndarray]) -> list[onnx.NodeProto]:
    (outputs, inputs), name = matrix.shape, node.output[0]
    values, scales = _int8(np.pad(matrix, [(0, 0), (0, -inputs % BLOCK)]).reshape(outputs, -1, BLOCK))
    weights[f"{name}.values"], weights[f"{name}.scales"] = values.view(np.uint8) ^ 128, scales[..., 0]
    operands = [
        node.input[0],
        f"{name}.values",
        f"{name}.scales",
        *(["", "", *node.input[2:]] if node.input[2:] else []),
    ]
    shape = {"K": inputs, "N": outputs, "bits": 8, "block_size": BLOCK, "accuracy_level": 4}
    return [helper.make_node("MatMulNBits", operands, [name], domain="com.microsoft", **shape)]


def _lookup(node: onnx.NodeProto, table: np.ndarray, weights: dict[str, np.ndarray]) -> list[onnx.NodeProto]:
    name, ids = node.output[0], node.input[1]
    weights[f"{name}.values"], weights[f"{name}.scales"] = _int8(table)
    return [
        helper.make_node("Gather", [f"{name}.values", ids], [f"{name}.rows"]),
        helper.make_node("Cast", [f"{name}.rows"], [f"{name}.floats"], to=onnx.TensorProto.FLOAT),
        helper.make_node("Gather", [f"{name}.scales", ids], [f"{name}.factors"]),
        helper.make_node("Mul", [f"{name}.floats", f"{name}.factors"], [name]),
    ]
