"""The blocks that make and grow counted buffers."""

import numpy as np
import pytest

from block_cases import Cases, sample
from heddle_command import Heddle


@pytest.mark.parametrize("size", [0, 1, 5003])
def test_filter_keeps_order(heddle: Heddle, size: int) -> None:
    x, rows, keep = sample("f4", size), sample("u1", (size, 3)), sample("?", size, 2)
    cases = Cases(heddle)
    kept = cases.block("array.filter", {"x": x, "keep": keep})
    cases.equals(kept, x[keep])
    cases.expect("array.count", {"x": kept}, np.int64(keep.sum()))
    cases.expect("array.filter", {"x": rows, "keep": keep}, rows[keep])
    cases.expect("array.filter", {"x": rows, "keep": rows > 99}, rows[rows > 99])
    cases.expect("array.filter", {"x": x, "keep": False}, x[:0])
    positive = cases.block("math.greater", {"a": kept, "b": 0})
    cases.expect("array.filter", {"x": kept, "keep": positive}, x[keep & (x > 0)])
    cases.check()


def test_append(heddle: Heddle) -> None:
    rows, keep = sample("i4", (5, 2)), np.array([True, False, True, True, False])
    cases = Cases(heddle)
    empty = cases.block("array.empty", {"shape": [20, 2]}, type="i32")
    first = cases.block("array.append", {"x": empty, "values": rows, "keep": keep})
    cases.equals(empty, rows[:0])
    cases.equals(first, rows[keep])
    cases.expect("array.append", {"x": first, "values": rows[1]}, rows[[0, 2, 3, 1]])
    cases.expect(
        "array.append", {"x": first, "values": cases.counted(rows, 2)}, rows[[0, 2, 3, 0, 1]]
    )
    cases.expect("array.append", {"x": empty, "values": 7, "keep": keep}, np.full((3, 2), 7, "i4"))
    cases.expect("array.head", {"x": first, "count": 4}, rows[keep])
    cases.expect("array.head", {"x": rows, "count": -1}, rows[:0])
    cases.expect("array.count", {"x": rows}, np.int64(5))
    cases.check()


def test_overflow_drops_the_extra_rows_and_warns(heddle: Heddle) -> None:
    x = sample("f4", 9)
    cases = Cases(heddle)
    full = cases.block(
        "array.append", {"x": cases.block("array.empty", {"capacity": 4}), "values": x}
    )
    cases.equals(full, x[:4])
    assert full in cases.check().stderr


def test_mistakes_are_explained(cli: Heddle) -> None:
    x = sample("f4", 4)
    cases = Cases(cli)
    empty = cases.block("array.empty", {"shape": [9, 3]}, type="i32")
    assert "array.empty" in cases.error("array.append", {"x": x, "values": x})
    assert "math.cast" in cases.error("array.append", {"x": empty, "values": x})
    assert "do not fit" in cases.error("array.append", {"x": empty, "values": sample("i4", (2, 2))})
    assert "each of 4 rows" in cases.error("array.filter", {"x": x, "keep": sample("?", 5)})
    assert "capacity" in cases.error("array.empty", {})
