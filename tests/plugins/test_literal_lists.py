"""Two to four numbers, written on a port that means an array, against NumPy."""

import numpy as np

from block_cases import Cases
from heddle_command import Heddle

LIST = [3.0, 1.0, 2.0]
X = np.float32(LIST)


def test_rearranging_and_reducing(heddle: Heddle) -> None:
    cases = Cases(heddle)
    cases.expect("array.gather", {"x": LIST, "indices": [2, 0]}, X[[2, 0]])
    cases.expect(
        "array.scatter_add", {"x": LIST, "indices": [0, 2], "values": [5, 7]}, np.float32([8, 1, 9])
    )
    cases.expect("array.slice", {"x": LIST, "start": 1}, X[1:])
    cases.expect("array.pad", {"x": LIST, "before": [1]}, np.pad(X, (1, 0)))
    cases.expect("array.roll", {"x": LIST, "shift": 1}, np.roll(X, 1))
    cases.expect("array.reshape", {"x": LIST, "shape": [3, 1]}, X[:, None])
    cases.expect("array.filter", {"x": LIST, "keep": [True, False, True]}, X[::2])
    cases.expect("array.sum", {"x": LIST}, X.sum())
    cases.expect("array.sort", {"x": LIST}, np.sort(X))
    cases.expect("array.argsort", {"x": LIST}, np.argsort(X))
    cases.expect("array.scan", {"x": LIST}, X.cumsum())
    by_key = cases.block("array.sort_by_key", {"keys": LIST, "values": [0.0, 1.0, 2.0]})
    cases.equals(f"{by_key}.values", np.float32([1, 2, 0]))
    cases.expect("array.histogram", {"x": LIST, "weights": LIST, "bins": 2}, np.float32([1, 5]))
    cases.check()


def test_transforms_and_linear_algebra(heddle: Heddle) -> None:
    cases = Cases(heddle)
    a = np.diag(np.float32([1, 2, 4]))
    cases.expect("fft.fft", {"x": LIST}, np.fft.fft(X), 8)
    cases.expect("fft.convolve", {"a": LIST, "b": LIST}, np.convolve(X, X), 32, mode="full")
    cases.expect("blas.dot", {"a": X, "b": LIST}, X @ X)
    cases.expect("blas.matmul", {"a": LIST, "b": a, "c": LIST}, X @ a + X)
    cases.expect("blas.matvec", {"a": a, "b": LIST}, a @ X)
    cases.expect("solver.solve", {"a": a, "b": LIST}, np.linalg.solve(a, X), 4)
    sparse = {"data": [1.0, 2.0, 4.0], "indices": [0, 1, 2], "indptr": [0, 1, 2, 3]}
    cases.expect("sparse.matmul", {**sparse, "b": LIST}, a @ X)
    cases.check()


def test_a_list_that_meets_vectors_of_its_length_is_one(heddle: Heddle) -> None:
    cases = Cases(heddle)
    rows = np.zeros((3, 3), np.float32)
    given = {"x": cases.buffer(rows, 3), "indices": [0, 1, 2], "values": LIST}
    cases.expect("array.scatter_add", given, rows + X)
    given = {"x": cases.counted(rows, 1, 3), "values": LIST}
    cases.expect("array.append", given, np.stack([rows[0], X]))
    cases.expect("blas.dot", {"a": LIST, "b": cases.knob("v", LIST, "f32x3")}, X @ X)
    cases.check()
