"""Library calls in regions, under edits, and with their library missing."""

import os
import re
from pathlib import Path
from typing import Any

import numpy as np
import pytest

from block_cases import sample
from heddle_command import Heddle

MATRIX = sample("f4", (9, 9), 1) / 8
START = sample("f4", (9, 6), 2)

# One pass calls cuBLAS, and then cuFFT in both directions.
PASS: dict[str, Any] = {
    "turned": {"type": "blas.matmul", "in": {"a": "m", "b": "x"}},
    "spectrum": {"type": "fft.rfft", "in": {"x": "turned"}},
    "size": {"type": "math.abs", "in": {"x": "spectrum"}},
    "next": {"type": "fft.irfft", "in": {"x": "size", "like": "x"}},
}


def passes(count: int) -> Any:
    x = np.float64(START)
    for _ in range(count):
        x = np.fft.irfftn(abs(np.fft.rfftn(MATRIX @ x)))
    return x


@pytest.mark.parametrize("count", [0, 3])
def test_in_every_region(heddle: Heddle, count: int) -> None:
    given = {"m": "m", "x": "x"}
    body = {"blocks": PASS, "outputs": {"x": "next"}}
    counting = {
        "blocks": PASS
        | {
            "fewer": {"type": "math.sub", "in": {"a": "left", "b": 1}},
            "again": {"type": "math.greater", "in": {"a": "fewer", "b": 0}},
        },
        "outputs": {"x": "next", "left": "fewer", "continue": "again"},
    }
    blocks = {
        "some": {"type": "math.greater", "in": {"a": "count", "b": 0}},
        "if": {"type": "flow.if", "in": {"condition": "some", **given}, "then": body},
        "switch": {"type": "flow.switch", "in": {"index": "count", **given}, "cases": [body]},
        "fixed": {"type": "flow.repeat", "in": {"count": 2, **given}, "body": body},
        "repeat": {"type": "flow.repeat", "in": {"count": "count", **given}, "body": body},
        "while": {
            "type": "flow.while",
            "in": {"condition": "some", "left": "count", **given},
            "body": counting,
        },
    }
    times = {"if": min(count, 1), "switch": count == 0, "fixed": 2, "repeat": count, "while": count}
    patch = {"blocks": blocks, "outputs": {name: f"{name}.x" for name in times}}
    result = heddle.run(patch, {"m": MATRIX, "x": START, "count": np.int32(count)}, frames=2)
    for name, expected in times.items():
        np.testing.assert_allclose(result[name], passes(expected), atol=1e-4, err_msg=name)


def test_a_call_carries_state_between_frames(heddle: Heddle) -> None:
    blocks = PASS | {"x": {"type": "flow.delay", "in": {"initial": "start", "next": "next"}}}
    patch = {"blocks": blocks, "outputs": {"x": "next"}}
    result = heddle.run(patch, {"m": MATRIX, "start": START}, frames=4)
    np.testing.assert_allclose(result["x"], passes(4), atol=1e-4)


PRODUCT = {
    "inputs": {"alpha": {"value": 1}},
    "blocks": {"product": {"type": "blas.matmul", "in": {"a": "a", "b": "b", "alpha": "alpha"}}},
    "outputs": {"out": "product"},
}


def test_what_a_call_froze_follows_edits(heddle: Heddle) -> None:
    a, b = sample("f4", (48, 64), 1), sample("f4", (64, 40), 2)
    shorter = {"a": a[:, :32].copy(), "b": b[:32]}
    edits = [(1, {"alpha": 3}), (2, shorter), (3, {"alpha": 0}), (4, {"alpha": -1, "a": a, "b": b})]
    flags = ["--json", "--out", "out=frame%d.npy"]
    result = heddle.run(PRODUCT, {"a": a, "b": b}, frames=5, at=edits, flags=flags)
    expected = [a @ b, 3 * a @ b, 3 * a[:, :32] @ b[:32], 0 * a @ b, -a @ b]
    for frame, product in enumerate(expected):
        np.testing.assert_allclose(np.load(heddle.folder / f"frame{frame}.npy"), product, atol=1e-3)
    assert "recapture" in result.json()["edits"][0]["levels"]


def test_a_factor_from_the_device_records_nothing_again(heddle: Heddle) -> None:
    blocks = {
        "half": {"type": "math.mul", "in": {"a": "alpha", "b": 0.5}},
        "product": {"type": "blas.matmul", "in": {"a": "a", "b": "b", "alpha": "half"}},
    }
    inputs = {"a": MATRIX, "b": START}
    edits = [(1, {"alpha": 6})]
    result = heddle.run(PRODUCT | {"blocks": blocks}, inputs, frames=2, at=edits, flags=["--json"])
    np.testing.assert_allclose(result["out"], 3 * MATRIX @ START, atol=1e-5)
    assert result.json()["edits"][0]["levels"] == ["hot"]


def test_calls_side_by_side_keep_their_workspaces_apart(heddle: Heddle) -> None:
    """A long, thin product is summed in parts, and a prime length is padded, in the workspace."""
    inputs = {f"x{i}": sample("f4", (8, 10007), i) for i in range(4)}
    blocks: dict[str, Any] = {}
    for x in inputs:
        gram = {"type": "blas.matmul", "in": {"a": x, "b": x}, "set": {"transpose_b": True}}
        blocks[f"gram_{x}"] = gram
        blocks[f"row_{x}"] = {"type": "array.slice", "in": {"x": x, "stop": 1}}
        blocks[f"cut_{x}"] = {
            "type": "array.slice",
            "in": {"x": f"row_{x}", "stop": 1009},
            "set": {"axis": 1},
        }
        blocks[f"fft_{x}"] = {"type": "fft.fft", "in": {"x": f"cut_{x}"}}
    outputs = {name: name for name in blocks if name.startswith(("gram", "fft"))}
    result = heddle.run({"blocks": blocks, "outputs": outputs}, inputs, frames=10)
    for name, x in inputs.items():
        np.testing.assert_allclose(result[f"gram_{name}"], np.float64(x) @ x.T, 1e-4, 0.02)
        np.testing.assert_allclose(result[f"fft_{name}"], np.fft.fft(x[:1, :1009]), atol=1e-3)


def libraries_but_cublas(folder: Path) -> Path:
    """Links to the driver, which this process has loaded, and to most of the toolkit."""
    maps = Path("/proc/self/maps")
    driver = re.search(r"/\S*/libcuda\.so\S*", maps.read_text() if maps.exists() else "")
    homes = [os.environ.get(name) for name in ("CUDA_HOME", "CUDA_PATH")] + ["/usr/local/cuda"]
    found = [file for home in homes if home for file in Path(home).glob("lib*/libcufft.so.*")]
    if not driver or not found:
        pytest.skip("the driver or the toolkit is not in a known place")
    folder.mkdir()
    (folder / "libcuda.so.1").symlink_to(driver[0])
    for library in found[0].parent.glob("lib*.so*"):
        if not library.name.startswith(("libcublas", "libcuda.")):
            (folder / library.name).symlink_to(library)
    return folder


@pytest.mark.cuda_only
def test_a_missing_library_stops_only_its_blocks(heddle: Heddle) -> None:
    toolkit = libraries_but_cublas(heddle.folder / "toolkit")
    heddle.environment["HEDDLE_CUDA_LIBRARY_DIR"] = str(toolkit)
    working = {"blocks": {"f": {"type": "fft.fft", "in": {"x": "a"}}}, "outputs": {"out": "f"}}
    result = heddle.run(working, {"a": MATRIX, "b": START}, frames=3, at=[(1, PRODUCT)], status=1)
    assert 'block "product"' in result.stderr
    assert "libcublas.so.13" in result.stderr
    np.testing.assert_allclose(result["out"], np.fft.fftn(MATRIX), atol=1e-5)


def test_the_cpu_device_needs_no_vendor_library(cli: Heddle) -> None:
    cli.environment["HEDDLE_CUDA_LIBRARY_DIR"] = str(cli.folder)
    result = cli.run(PRODUCT, {"a": MATRIX, "b": START})
    np.testing.assert_allclose(result["out"], MATRIX @ START, atol=1e-5)
