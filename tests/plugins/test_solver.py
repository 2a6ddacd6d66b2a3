"""The solver blocks against NumPy and SciPy."""

from typing import Any

import numpy as np
import scipy.linalg

from block_cases import Cases, sample
from heddle_command import Heddle

ULPS = 500


def regular(dtype: str, order: int) -> Any:
    """Well conditioned, with its large entries off the diagonal, so that rows must be swapped."""
    noise = sample(dtype, (order, order), 1) / (order + 1)
    return (noise + 4 * np.roll(np.eye(order), 2, 0)).astype(dtype)


def positive(dtype: str, order: int) -> Any:
    a = regular(dtype, order)
    return a @ a.conj().T


def test_lu(heddle: Heddle) -> None:
    cases = Cases(heddle)
    for dtype, order in [("f4", 1), ("f4", 7), ("f8", 33), ("c8", 7), ("f4", 0)]:
        a = regular(dtype, order)
        factors = cases.block("solver.lu_factor", {"a": a})
        lu, pivots = scipy.linalg.lu_factor(a)
        cases.equals(f"{factors}.lu", lu, ULPS)
        cases.equals(f"{factors}.pivots", np.int32(pivots))
        cases.equals(f"{factors}.ok", True)
        for shape in [(order,), (order, 3), (order, 0)]:
            b = sample(dtype, shape, 2)
            given = {"lu": f"{factors}.lu", "pivots": f"{factors}.pivots", "b": b}
            cases.expect("solver.lu_solve", given, np.linalg.solve(a, b), ULPS)
            cases.expect("solver.solve", {"a": a, "b": b}, np.linalg.solve(a, b), ULPS)
        cases.equals(cases.buffer(a), a)
    a, points = np.int32([[0, 2], [4, 1]]), sample("f4", (2, 3))
    expected = np.float32(np.linalg.solve(a, points))
    cases.expect("solver.solve", {"a": a, "b": cases.buffer(points, 3)}, expected, ULPS)
    cases.check()


def test_cholesky(heddle: Heddle) -> None:
    cases = Cases(heddle)
    for dtype, order in [("f4", 1), ("f4", 7), ("f8", 33), ("c8", 7), ("f4", 0)]:
        a = positive(dtype, order)
        factor = cases.block("solver.cholesky", {"a": np.tril(a)})
        cases.equals(factor, np.linalg.cholesky(a), ULPS)
        for shape in [(order,), (order, 3)]:
            b = sample(dtype, shape, 2)
            given = {"factor": factor, "b": b}
            cases.expect("solver.cholesky_solve", given, np.linalg.solve(a, b), ULPS)
    cases.check()


def test_large_systems_in_a_loop(heddle: Heddle) -> None:
    """The library changes its method with the size, and a loop's body allows few kinds of node."""
    blocks = {
        "factor": {"type": "solver.cholesky", "in": {"a": "a"}},
        "once": {"type": "solver.cholesky_solve", "in": {"factor": "factor", "b": "b"}},
        "twice": {"type": "solver.solve", "in": {"a": "a", "b": "once"}},
    }
    loop = {
        "type": "flow.repeat",
        "in": {"count": "count", "a": "a", "b": "b"},
        "body": {"blocks": blocks, "outputs": {"b": "twice"}},
    }
    patch = {"blocks": {"loop": loop}, "outputs": {"x": "loop.b"}}
    for order, sides in [(131, 2), (600, 1), (1500, 70)][: 3 if heddle.device == "cuda" else 1]:
        a, b = positive("f4", order) / 16, sample("f4", (order, sides))
        expected = np.linalg.solve(np.linalg.matrix_power(np.float64(a), 4), b)
        result = heddle.run(patch, {"a": a, "b": b, "count": np.int32(2)})
        np.testing.assert_allclose(result["x"], expected, atol=1e-3)


def test_a_failure_is_reported_on_its_block(heddle: Heddle) -> None:
    cases = Cases(heddle)
    singular, b = np.float32([[1, 2], [2, 4]]), np.float32([1, 1])
    solved = cases.block("solver.solve", {"a": singular, "b": b})
    factors = cases.block("solver.lu_factor", {"a": singular})
    factor = cases.block("solver.cholesky", {"a": -singular})
    strays = cases.block(
        "solver.lu_solve", {"lu": np.eye(2, dtype="f4"), "pivots": [9, -1], "b": b}
    )
    cases.equals(solved, b * np.nan)
    cases.equals(factor, singular * np.nan)
    cases.equals(strays, b)
    for block in (solved, factors, factor):
        cases.equals(f"{block}.ok", False)
    lines = cases.check(status=None).stderr.splitlines()
    for block, text in [
        (solved, "singular: pivot 2 is zero"),
        (factors, "singular"),
        (factor, "not positive definite"),
        (strays, "2 pivots are out of range"),
    ]:
        assert any(f'"{block}"' in line and text in line for line in lines), lines


def test_mistakes_are_explained(cli: Heddle) -> None:
    a = sample("f4", (4, 4))
    cases = Cases(cli)
    assert "square" in cases.error("solver.cholesky", {"a": a[:3]})
    assert "with 4 rows" in cases.error("solver.solve", {"a": a, "b": a[:3]})
    assert "needs 4 integers" in cases.error("solver.lu_solve", {"lu": a, "pivots": a[0], "b": a})


def test_calls_that_share_no_data_still_take_turns(cli: Heddle) -> None:
    blocks = {name: {"type": "solver.cholesky", "in": {"a": name.upper()}} for name in "ab"}
    patch = {"blocks": blocks, "outputs": {"a": "a", "b": "b"}}
    steps = cli.plan(patch, {"A": positive("f4", 3), "B": positive("f4", 5)})["steps"]
    first, second = (step for step in steps if step["kind"] == "capture")
    assert first["id"] in second["after"]
