"""From the torch student to int8 ONNX graphs."""

import warnings
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper

from retone.methods.edit.student.network import Student

WEIGHT_RANGE = 64  # On CPUs without VNNI, larger weights would overflow the 16 bits of a pair of products.
CONSTANTS: dict[str, np.ndarray] = {
    "last": np.array([-1]),
    "tiny": np.array(1e-8, np.float32),
    "step": np.array(1 / 127, np.float32),
    "middle": np.array(128, np.uint8),
}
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
        export_graph(graph, inputs[name], folder / f"{name}.onnx", quantize)


def export_graph(graph: torch.nn.Module, examples: dict[str, torch.Tensor], path: Path, quantize: bool = True) -> None:
    """Rows of ids may have any length, and every input any number of rows."""
    axes = {
        key: {0: "batch", 1: key} if value.ndim == 2 and not value.is_floating_point() else {0: "batch"}
        for key, value in examples.items()
    }
    # These graphs have no control flow, so tracing is enough, and it spends next to none of the budget.
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        torch.onnx.export(
            graph.cpu().eval(),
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

    Each row of a product's input is scaled apart. onnxruntime's dynamic quantization scales a whole batch at
    once, and a text's rewrite would then depend on the texts beside it.
    """
    graph = model.graph
    weights = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer} | CONSTANTS
    large = {
        name for name, array in weights.items() if array.ndim == 2 and array.size >= SMALL and min(array.shape) > 1
    }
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


def _int8(array: np.ndarray, largest: int = 127) -> tuple[np.ndarray, np.ndarray]:
    scales = np.abs(array).max(-1, keepdims=True).clip(1e-8) / largest
    return (array / scales).round().astype(np.int8), scales


def _product(node: onnx.NodeProto, matrix: np.ndarray, weights: dict[str, np.ndarray]) -> list[onnx.NodeProto]:
    name, (inputs, _, *bias) = node.output[0], node.input
    values, scales = _int8(matrix, WEIGHT_RANGE)
    weights |= {f"{name}.values": values.T, f"{name}.scales": scales[:, 0]}
    steps = [
        ("Abs", [inputs], "sizes", {}),
        ("ReduceMax", [f"{name}.sizes", "last"], "largest", {}),
        ("Max", [f"{name}.largest", "tiny"], "range", {}),
        ("Div", [inputs, f"{name}.range"], "scaled", {}),
        ("QuantizeLinear", [f"{name}.scaled", "step", "middle"], "bytes", {}),
        (
            "MatMulIntegerToFloat",
            [f"{name}.bytes", f"{name}.values", "step", f"{name}.scales", "middle"],
            "product",
            {"domain": "com.microsoft"},
        ),
        ("Mul", [f"{name}.product", f"{name}.range"], "restored", {}),
        ("Add" if bias else "Identity", [f"{name}.restored", *bias], None, {}),
    ]
    return [helper.make_node(op, given, [f"{name}.{out}" if out else name], **more) for op, given, out, more in steps]


def _lookup(node: onnx.NodeProto, table: np.ndarray, weights: dict[str, np.ndarray]) -> list[onnx.NodeProto]:
    name, ids = node.output[0], node.input[1]
    weights[f"{name}.values"], weights[f"{name}.scales"] = _int8(table)
    return [
        helper.make_node("Gather", [f"{name}.values", ids], [f"{name}.rows"]),
        helper.make_node("Cast", [f"{name}.rows"], [f"{name}.floats"], to=onnx.TensorProto.FLOAT),
        helper.make_node("Gather", [f"{name}.scales", ids], [f"{name}.factors"]),
        helper.make_node("Mul", [f"{name}.floats", f"{name}.factors"], [name]),
    ]
