"""Many blocks in one patch, each with the result that NumPy expects, so that few kernels compile.

cases = Cases(heddle)
cases.expect("math.add", {"a": a, "b": 1}, a + 1)
cases.check()
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from heddle_command import Heddle, Result, is_array, type_name

INTEGERS = ["i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8"]
FLOATS = ["f2", "f4", "f8"]
EVERY_TYPE = ["?", *INTEGERS, *FLOATS, "c8"]


def sample(dtype: str, shape: int | tuple[int, ...], seed: int = 0) -> NDArray[Any]:
    """Integers over their whole range; floats of a few units."""
    random = np.random.default_rng(seed)
    kind = np.dtype(dtype).kind
    if kind == "b":
        return np.asarray(random.random(shape) < 0.5)
    if kind in "iu":
        limits = np.iinfo(dtype)
        return np.asarray(random.integers(limits.min, limits.max, shape, dtype, endpoint=True))
    values = random.normal(0, 2, shape) + (1j * random.normal(0, 2, shape) if kind == "c" else 0)
    return np.asarray(values, dtype)


class Cases:
    def __init__(self, heddle: Heddle) -> None:
        self.heddle = heddle
        self.declared: dict[str, Any] = {}
        self.arrays: dict[str, Any] = {}
        self.blocks: dict[str, Any] = {}
        self.expected: dict[str, tuple[NDArray[Any], float, str]] = {}

    def buffer(self, array: Any, lanes: int = 1) -> str:
        """Binds an array, whose last axis is the lanes if there are any, and gives its link."""
        element = type_name(array.dtype) + (f"x{lanes}" if lanes > 1 else "")
        for name, bound in self.arrays.items():
            if bound is array and self.declared[name]["type"] == element:
                return name
        name = f"input{len(self.declared)}"
        self.declared[name] = {"type": element}
        self.arrays[name] = array
        return name

    def knob(self, name: str, value: Any, element: str = "f32") -> str:
        self.declared[name] = {"value": value, "type": element}
        return name

    def block(self, block_type: str, inputs: Mapping[str, Any], **settings: Any) -> str:
        """Adds a block, binding any arrays among its inputs, and gives its name."""
        links = {port: self.buffer(v) if is_array(v) else v for port, v in inputs.items()}
        name = f"block{len(self.blocks)}"
        self.blocks[name] = {"type": block_type, "in": links, "set": settings}
        return name

    def counted(self, array: NDArray[Any], count: int, lanes: int = 1) -> str:
        """The first rows of an array, with a count that only the device knows."""
        return self.block("array.head", {"x": self.buffer(array, lanes), "count": np.int64(count)})

    def equals(self, link: str, expected: Any, ulps: float = 0) -> None:
        """Floats may be off by `ulps` of the result, or of 1 if that is larger."""
        self.expected[link] = (np.asarray(expected), ulps, f"{self.blocks.get(link.split('.')[0])}")

    def expect(
        self,
        block_type: str,
        inputs: Mapping[str, Any],
        expected: Any,
        ulps: float = 0,
        **settings: Any,
    ) -> None:
        self.equals(self.block(block_type, inputs, **settings), expected, ulps)

    def patch(self, outputs: Mapping[str, str]) -> dict[str, Any]:
        return {"inputs": self.declared, "blocks": self.blocks, "outputs": outputs}

    def run(self, outputs: Mapping[str, str], **options: Any) -> Result:
        return self.heddle.run(self.patch(outputs), self.arrays, **options)

    def check(self, **options: Any) -> Result:
        result = self.run({f"out{i}": link for i, link in enumerate(self.expected)}, **options)
        failures = []
        for i, (expected, ulps, label) in enumerate(self.expected.values()):
            try:
                compare(result[f"out{i}"], expected, ulps)
            except AssertionError as error:
                failures.append(f"{label}: {error}")
        assert not failures, "\n\n".join(failures)
        return result

    def error(self, block_type: str, inputs: Mapping[str, Any], **settings: Any) -> str:
        """What `heddle check` says about one more block, which it must refuse."""
        name = self.block(block_type, inputs, **settings)
        message = self.heddle.error(self.patch({"out": name}), self.arrays)
        del self.blocks[name]
        return message


def compare(actual: NDArray[Any], expected: NDArray[Any], ulps: float) -> None:
    if ulps and expected.dtype.kind in "fc":
        tolerance = ulps * float(np.finfo(expected.dtype).eps)
        np.testing.assert_allclose(actual, expected, tolerance, tolerance, strict=True)
    else:
        np.testing.assert_array_equal(actual, expected, strict=True)
