"""The random blocks' distributions and seeds, and the clock that drives them."""

import numpy as np
import scipy.stats

from block_cases import Cases, sample
from heddle_command import Heddle


def test_distributions(heddle: Heddle) -> None:
    cases = Cases(heddle)
    size = {"shape": [20_001]}
    outputs = {}
    for element in ("f32x4", "f64"):
        outputs[f"uniform {element}"] = cases.block(
            "random.uniform", {**size, "low": -1, "high": 3}, type=element
        )
        outputs[f"normal {element}"] = cases.block(
            "random.normal", {**size, "loc": 5, "scale": 2}, type=element
        )
    outputs["half"] = cases.block("random.uniform", size, type="f16")
    result = cases.run(outputs)
    columns = []
    for name, law in {
        "uniform": scipy.stats.uniform(-1, 4),
        "normal": scipy.stats.norm(5, 2),
    }.items():
        for column in [*result[f"{name} f32x4"].T, result[f"{name} f64"]]:
            assert scipy.stats.kstest(column, law.cdf).pvalue > 1e-3
            columns += [column[1:], column[:-1]]
    assert abs(np.corrcoef(columns) - np.eye(len(columns))).max() < 0.035
    assert (result["uniform f64"] != np.float32(result["uniform f64"])).all()
    assert result["half"].min() == 0
    assert 0.999 < result["half"].max() < 1


def test_seeds_and_frames(heddle: Heddle) -> None:
    cases = Cases(heddle)
    variants = {
        "a": {},
        "b": {},
        "seeded": {"seed": 3},
        "again": {"seed": 3},
        "still": {"frame": 0},
    }
    outputs = {
        name: cases.block("random.uniform", {"shape": 9, **given})
        for name, given in variants.items()
    }
    outputs["part"] = cases.block(
        "random.uniform", {"like": cases.counted(sample("u1", 9), 4), "seed": 3}
    )
    first, later = cases.run(outputs), cases.run(outputs, frames=2)
    assert (first["a"] != first["b"]).all()
    assert (first["a"] != later["a"]).all()
    assert (first["seeded"] == first["again"]).all()
    assert (first["still"] == later["still"]).all()
    assert first["part"].tolist() == first["seeded"][:4].tolist()


def test_each_pass_of_a_loop_draws_new_numbers(heddle: Heddle) -> None:
    body = {
        "blocks": {
            "noise": {"type": "random.normal", "in": {"like": "total"}},
            "sum": {"type": "math.add", "in": {"a": "total", "b": "noise"}},
        },
        "outputs": {"total": "sum"},
    }
    walk = {"type": "flow.repeat", "in": {"count": 9, "total": "start"}, "body": body}
    patch = {"blocks": {"walk": walk}, "outputs": {"end": "walk.total"}}
    assert 2.85 < heddle.run(patch, {"start": np.zeros(5000, "f4")})["end"].std() < 3.15


def test_the_clock_counts_frames(heddle: Heddle) -> None:
    cases = Cases(heddle)
    clock = cases.block("time.clock", {})
    cases.equals(f"{clock}.frame", np.int64(30))
    cases.equals(f"{clock}.seconds", np.float64(0.5))
    cases.equals(f"{clock}.delta", np.float32(1 / 60), 1)
    cases.check(frames=31)


def test_integers_are_refused(cli: Heddle) -> None:
    assert "floats, not i32" in Cases(cli).error("random.uniform", {}, type="i32")
