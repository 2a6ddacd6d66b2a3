"""The files in kernels/, against NumPy and SciPy."""

import re

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage, special

from block_cases import sample
from heddle_command import ROOT

ON_PATH = ["--plugins", ROOT / "kernels"]


def pulls(position, mass):
    gaps = position[None].astype("f8") - position[:, None]
    return (gaps * (mass / ((gaps**2).sum(-1) + 0.01**2) ** 1.5)[..., None]).sum(1).astype("f4")


def escape_times(x, y):
    z, steps = np.zeros(x.shape, "c16"), np.zeros(x.shape, "i4")
    for _ in range(256):
        inside = z.real**2 + z.imag**2 <= 4
        z[inside] = z[inside] ** 2 + (x + 1j * y)[inside]
        steps += inside
    return steps


def halves(shape):
    return np.round(sample("f4", shape)).astype("f2")


def cases(m, n):
    """By kernel: its inputs, a function that gives the result, and the tolerance."""
    x = sample("f4", (m, n))
    plane = dict(zip("xy", np.mgrid[-2 : 1 : m * 1j, 0.3 : 1.2 : n * 1j], strict=True))
    bodies = {"position": sample("f4", (n, 3)), "mass": np.abs(sample("f4", n, 1))}
    return {
        "transpose": ({"x": x}, np.transpose, 0),
        "gravity": (bodies, pulls, 2e-3),
        "softmax": ({"x": x * 30}, lambda x: special.softmax(x, axis=1), 2e-5),
        "matmul_f16": (
            {"a": halves((m, 45)), "b": halves((45, n))},
            lambda a, b: a.astype("f4") @ b.astype("f4"),
            0,
        ),
        "median": ({"x": x}, lambda x: ndimage.median_filter(x, 3, mode="nearest"), 0),
        "mandelbrot": (plane, escape_times, 0),
    }


def patch_for(kernel, inputs):
    return {
        "inputs": {"position": {"type": "f32x3"}} if "position" in inputs else {},
        "blocks": {"k": {"type": kernel, "in": {name: name for name in inputs}}},
        "outputs": {"result": "k"},
    }


KERNELS = sorted(file.stem for file in (ROOT / "kernels").glob("*.ptx"))


@pytest.mark.parametrize("kernel", KERNELS)
def test_each_kernel_plans_the_right_shape(cli, kernel):
    inputs, reference, _ = cases(7, 5)[kernel]
    output = cli.plan(patch_for(kernel, inputs), inputs, ON_PATH)["outputs"][0]
    lanes = [3] if output["type"] == "f32x3" else []
    assert output["shape"] + lanes == list(reference(*inputs.values()).shape)


@pytest.mark.parametrize("kernel", KERNELS)
def test_the_oldest_supported_driver_knows_the_version_of_ptx(kernel):
    version = re.search(r"^\.version (\S+)", (ROOT / f"kernels/{kernel}.ptx").read_text(), re.M)
    assert float(version[1]) <= 9.0, "regenerate it with the compilers of CUDA 13.0"


@pytest.mark.cuda_only
@pytest.mark.parametrize("size", [(1, 1), (67, 531)], ids=str)
@pytest.mark.parametrize("kernel", KERNELS)
def test_each_kernel_matches_numpy(heddle, kernel, size):
    inputs, reference, tolerance = cases(*size)[kernel]
    flags = [*ON_PATH, "--guard-bands"]
    result = heddle.run(patch_for(kernel, inputs), inputs, flags=flags)["result"]
    expected = reference(*inputs.values())
    if kernel == "mandelbrot":  # At the set's edge, a fused multiply and add changes the count.
        assert np.mean(result == expected) > 0.999
    elif tolerance:
        assert_allclose(result, expected, tolerance, tolerance, strict=True)
    else:
        assert_array_equal(result, expected, strict=True)
