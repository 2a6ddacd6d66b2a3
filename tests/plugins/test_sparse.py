"""The sparse product against SciPy."""

from typing import Any

import numpy as np
import scipy.sparse

from block_cases import Cases, sample
from heddle_command import Heddle

ULPS = 200


def thinned(dtype: str, shape: tuple[int, int], seed: int = 0) -> Any:
    dense = sample(dtype, shape, seed)
    dense[abs(dense) < 2.5] = 0
    return scipy.sparse.csr_array(dense)


def ports(matrix: Any) -> dict[str, Any]:
    return {"data": matrix.data, "indices": matrix.indices, "indptr": matrix.indptr}


def test_products(heddle: Heddle) -> None:
    cases = Cases(heddle)
    matrices = [thinned(dtype, (37, 11)) for dtype in ("f4", "f8", "c8")]
    matrices += [scipy.sparse.csr_array(np.ones(s, "f4")) for s in [(1, 1), (0, 3), (3, 0)]]
    matrices += [scipy.sparse.csr_array((3, 4), dtype="f4"), thinned("f4", (301, 199)) / 8]
    for matrix in matrices:
        for rest in [(), (5,), (0,)]:
            b = sample(matrix.dtype, (matrix.shape[1], *rest), 1)
            cases.expect("sparse.matmul", {**ports(matrix), "b": b}, matrix @ b, ULPS)
    points = sample("f4", (199, 3))
    given = {**ports(matrix), "indices": np.int64(matrix.indices), "b": cases.buffer(points, 3)}
    cases.expect("sparse.matmul", given, matrix @ points, ULPS, check=False)
    written = {"data": [2, 3], "indices": [1, 0], "indptr": [0, 1, 2], "b": np.float32([5, 7])}
    cases.expect("sparse.matmul", written, np.float32([14, 15]))
    assert not cases.check(flags=["--guard-bands"]).stderr


def test_the_structure_may_change_inside_a_loop(heddle: Heddle) -> None:
    first = thinned("f4", (23, 23)) / 8
    second = scipy.sparse.csr_array(first.T)
    names = {name: name for name in ("data", "indices", "indptr", "b")}
    body = {"blocks": {"p": {"type": "sparse.matmul", "in": names}}, "outputs": {"b": "p"}}
    loop = {"type": "flow.repeat", "in": {"count": "count", **names}, "body": body}
    for b in (sample("f4", 23), sample("f4", (23, 4))):
        result = heddle.run(
            {"blocks": {"loop": loop}, "outputs": {"x": "loop.b"}},
            {**ports(first), "b": b, "count": np.int32(3)},
            frames=2,
            at=[(1, ports(second))],
        )
        np.testing.assert_allclose(result["x"], second @ second @ second @ b, atol=1e-4)


def test_wrong_indices_are_reported_and_harmless(heddle: Heddle) -> None:
    cases = Cases(heddle)
    good = {"data": [1, 1], "indices": [0, 1], "indptr": [0, 1, 2], "b": np.float32([5, 7])}
    cases.expect("sparse.matmul", good | {"indices": [-(2**30), 2**30]}, np.float32([5, 7]))
    cases.expect("sparse.matmul", good | {"indptr": [0, 2**30, 2]}, np.float32([12, 0]))
    messages = cases.check(status=None).stderr
    assert "2 of the indices are outside the 2 rows of b" in messages
    assert "indptr must start at 0, never fall, and end at 2" in messages


def test_mistakes_are_explained(cli: Heddle) -> None:
    cases = Cases(cli)
    good = {"data": [1, 1], "indices": [0, 1], "indptr": [0, 1, 2], "b": np.float32([5, 7])}
    assert "one for each of the 2" in cases.error("sparse.matmul", good | {"indices": [0]})
    assert "needs integers" in cases.error("sparse.matmul", good | {"indptr": [0, 0.5]})
    assert "one number more" in cases.error("sparse.matmul", good | {"indptr": np.int32([])})
    assert "must be empty" in cases.error("sparse.matmul", good | {"b": np.float32([])})
