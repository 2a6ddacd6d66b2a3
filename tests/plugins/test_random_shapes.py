"""Random integers, points on spheres, and noise, against what theory says of them."""

import numpy as np
import scipy.stats

from block_cases import Cases, sample
from heddle_command import Heddle

SIZE = {"shape": [20_001]}


def test_integers(heddle: Heddle) -> None:
    cases = Cases(heddle)
    ends = {"low": -(2**63), "high": 2**63 - 1}
    result = cases.run(
        {
            "dice": cases.block("random.integers", {**SIZE, "low": -2, "high": 4}, type="i8x2"),
            "wide": cases.block("random.integers", {**SIZE, **ends}),
            "stuck": cases.block("random.integers", {"shape": [1], "low": 5, "high": 5}),
            "none": cases.block("random.integers", {"shape": [0], "high": 5}),
        }
    )
    assert result["dice"].dtype == np.int8
    pairs, counts = np.unique(result["dice"], axis=0, return_counts=True)
    assert pairs.tolist() == [[a, b] for a in range(-2, 4) for b in range(-2, 4)]
    assert scipy.stats.chisquare(counts).pvalue > 1e-3
    assert scipy.stats.kstest(result["wide"] / 2.0**63, "uniform", (-1, 2)).pvalue > 1e-3
    assert scipy.stats.chisquare(np.bincount(result["wide"] % 16)).pvalue > 1e-3
    assert result["stuck"].tolist() == [5]
    assert result["none"].shape == (0,)


def test_spheres(heddle: Heddle) -> None:
    cases = Cases(heddle)
    result = cases.run(
        {
            "sphere": cases.block("random.sphere", {**SIZE, "radius": 2}),
            "disc": cases.block("random.sphere", SIZE, type="f64x2", inside=True),
        }
    )
    np.testing.assert_allclose(np.linalg.norm(result["sphere"], axis=1), 2, 1e-6)
    x, y = result["disc"].T
    # By Archimedes, each coordinate of a point on a sphere is uniform.
    for uniform in [
        *result["sphere"].T / 4 + 0.5,
        x * x + y * y,
        np.arctan2(y, x) / 2 / np.pi + 0.5,
    ]:
        assert scipy.stats.kstest(uniform, "uniform").pvalue > 1e-3


def test_noise_has_the_gradient_that_it_gives(heddle: Heddle) -> None:
    cases = Cases(heddle)
    outputs = {}
    for lanes in (1, 2, 3, 4):
        steps = np.eye(lanes) * 2.0**-9
        points = np.round(sample("f8", (1001, 1, lanes)) * 2048) / 1024
        around = np.float32(points + np.concatenate([0 * steps[:1], steps, -steps]))
        link = cases.buffer(around if lanes > 1 else around[..., 0], lanes)
        block = cases.block("random.gradient_noise", {"x": link, "octaves": 3, "seed": 7})
        outputs |= {f"value{lanes}": block, f"gradient{lanes}": f"{block}.gradient"}
    line = np.float32(np.arange(-40, 41) / 4)
    for name, seed in [("first", 1), ("again", 1), ("other", 2)]:
        outputs[name] = cases.block("random.gradient_noise", {"x": line, "seed": seed})
    outputs["none"] = cases.block("random.gradient_noise", {"x": line[:0]})
    result = cases.run(outputs)
    for lanes in (1, 2, 3, 4):
        value, gradient = result[f"value{lanes}"], result[f"gradient{lanes}"][:, 0]
        differences = (value[:, 1 : lanes + 1] - value[:, lanes + 1 :]) * 2.0**8
        np.testing.assert_allclose(gradient.reshape(-1, lanes), differences, atol=2e-3)
        assert abs(value.mean()) < 0.05
        assert 0.1 < value.std() < 0.4
    assert not result["first"][::4].any()
    np.testing.assert_array_equal(result["first"], result["again"])
    assert abs(result["first"] - result["other"]).mean() > 0.05
    assert result["none"].shape == (0,)


def test_curl_noise_has_no_divergence(heddle: Heddle) -> None:
    cases = Cases(heddle)
    outputs = {}
    for lanes in (2, 3):
        steps = np.eye(lanes) * 2.0**-9
        points = np.round(sample("f8", (301, 1, 1, lanes)) * 1024) / 1024
        link = cases.buffer(np.float32(points + np.stack([steps, -steps])), lanes)
        for name, time in {"early": 0.3, "late": 0.8}.items():
            given = {"x": link, "time": time, "seed": 1}
            outputs[f"{name}{lanes}"] = cases.block("random.curl_noise", given)
    result = cases.run(outputs)
    for lanes in (2, 3):
        velocity = result[f"early{lanes}"]
        jacobian = (velocity[:, 0] - velocity[:, 1]) * 2.0**8
        assert abs(jacobian).mean() > 0.5
        assert abs(np.trace(jacobian, axis1=1, axis2=2)).max() < 0.05
        assert abs(velocity - result[f"late{lanes}"]).mean() > 0.1


def test_mistakes_are_explained(cli: Heddle) -> None:
    cases = Cases(cli)
    assert "needs integers" in cases.error("random.integers", {"high": 2.5})
    assert "f32 or f64" in cases.error("random.sphere", {}, type="i32x3")
    assert "2 or 3 lanes" in cases.error("random.curl_noise", {"x": 1})
