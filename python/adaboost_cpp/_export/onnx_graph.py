"""A small builder of ONNX graphs."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from onnx import ModelProto, NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper

from adaboost_cpp._support.types import Array

_ML_OPERATORS = ("TreeEnsemble", "LabelEncoder")
# TreeEnsemble came with ai.onnx.ml 5. Newer versions would shut out runtimes, and gain nothing.
_OPSETS = {"": 21, "ai.onnx.ml": 5}
_IR_VERSION = 10


def element_type(dtype: np.dtype[Any]) -> int:
    return int(helper.np_dtype_to_tensor_dtype(dtype))


def tensor(values: Array, name: str = "") -> TensorProto:
    if values.dtype != object:
        return numpy_helper.from_array(values, name)
    return TensorProto(
        name=name, data_type=TensorProto.STRING, dims=values.shape, string_data=values.tolist()
    )


class Graph:
    """Values are known by their names, which never clash, whatever the features are called."""

    def __init__(self) -> None:
        self._names: set[str] = set()
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []
        self._inputs: list[ValueInfoProto] = []
        self._outputs: list[ValueInfoProto] = []

    def claim(self, name: str) -> str:
        while not name or name in self._names:
            name += "_"
        self._names.add(name)
        return name

    def input(self, name: str, kind: int, columns: Sequence[int] = ()) -> str:
        name = self.claim(name)
        self._inputs.append(helper.make_tensor_value_info(name, kind, ["rows", *columns]))
        return name

    def output(self, claimed: str, value: str, kind: int, columns: Sequence[int] = ()) -> None:
        self._nodes.append(helper.make_node("Identity", [value], [claimed]))
        self._outputs.append(helper.make_tensor_value_info(claimed, kind, ["rows", *columns]))

    def apply(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        """Inputs that are not names become constants."""
        return self.apply_many(operator, 1, *inputs, **attributes)[0]

    def apply_many(self, operator: str, count: int, *inputs: Any, **attributes: Any) -> list[str]:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        outputs = [self.claim(f"{operator}_{len(self._nodes)}") for _ in range(count)]
        domain = "ai.onnx.ml" if operator in _ML_OPERATORS else ""
        node = helper.make_node(operator, names, outputs, domain=domain)
        for name, value in attributes.items():
            if isinstance(value, list):
                # make_attribute would check the type of each of millions of entries.
                node.attribute.add(name=name, type="INTS", ints=value)
            else:
                value = tensor(value) if isinstance(value, np.ndarray) else value
                node.attribute.append(helper.make_attribute(name, value))
        self._nodes.append(node)
        return outputs

    def _constant(self, value: Any) -> str:
        name = self.claim(f"constant_{len(self._constants)}")
        self._constants.append(tensor(np.asarray(value), name))
        return name

    def model(self, name: str, properties: dict[str, str]) -> ModelProto:
        graph = helper.make_graph(self._nodes, name, self._inputs, self._outputs, self._constants)
        model = helper.make_model(
            graph,
            producer_name="adaboost_cpp",
            ir_version=_IR_VERSION,
            opset_imports=[helper.make_opsetid(*opset) for opset in _OPSETS.items()],
        )
        helper.set_model_props(model, properties)
        return model
