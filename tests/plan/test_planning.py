"""What the planner makes of a patch: its kernels, their order and its memory."""

import numpy as np
import pytest

from patches import block, body, expr, knob

IMAGE = np.random.default_rng(0).random((150, 203), dtype=np.float32)
PADS = {"clamp": "edge", "wrap": "wrap", "zero": "constant"}


def steady(plan):
    return [step for step in plan["steps"] if not step["start_only"]]


def stencil_chain(length, edge="clamp"):
    code = "(x.at(-1, 0) + x.at(1, 1) + x.at(0, -1) + x) * 0.25"
    blocks = {f"s{k}": expr(code, edge, x=f"s{k - 1}" if k else "x") for k in range(length)}
    return body(blocks, y=f"s{length - 1}")


def test_maps_fuse_across_groups_and_into_a_reduction(cli):
    group = block("flow.group", x="a") | {"body": body({"b": block("math.cos", x="x")}, out="b")}
    blocks = {"a": block("math.sin", x="x"), "g": group, "sum": block("array.sum", x="g")}
    blocks["unused"] = block("array.max", x="x")
    plan = cli.plan(body(blocks, y="sum"), {"x": IMAGE})
    assert [step["blocks"] for step in plan["steps"]] == [["a", "g/b", "sum"]]
    assert [each["path"] for each in plan["blocks"] if not each["used"]] == ["unused"]


def test_a_block_that_needs_no_step_still_counts_as_used(cli):
    blocks = {"clock": block("time.clock"), "flat": block("array.reshape", x="x", shape=[-1])}
    blocks["sum"] = block("math.add", a="flat", b="clock.delta")
    plan = cli.plan(body(blocks, y="sum"), {"x": IMAGE})
    assert [step["kind"] for step in plan["steps"]] == ["map"]
    assert all(each["used"] for each in plan["blocks"])


def test_independent_branches_stay_parallel(cli):
    blocks = {}
    for name in "ab":
        blocks |= {
            f"{name}1": expr("x.sample(here.uv)", x=name),
            f"{name}2": expr("x.sample(here.uv)", x=f"{name}1"),
        }
    steps = cli.plan(body(blocks, a="a2", b="b2"), {"a": IMAGE, "b": IMAGE})["steps"]
    waits = {step["blocks"][0]: [steps[k]["blocks"][0] for k in step["after"]] for step in steps}
    assert waits == {"a1": [], "a2": ["a1"], "b1": [], "b2": ["b1"]}


def test_after_orders_blocks_that_share_no_data(cli):
    blocks = {
        "late": block("math.sin", x="a") | {"after": ["early"]},
        "early": block("math.cos", x="b"),
    }
    steps = cli.plan(body(blocks, a="late", b="early"), {"a": IMAGE, "b": IMAGE})["steps"]
    assert [(step["blocks"], step["after"]) for step in steps] == [(["early"], []), (["late"], [0])]


@pytest.mark.parametrize(("code", "images"), [("x + 1", 1), ("x.at(1, 0)", 2)])
def test_a_delay_is_updated_in_place_or_swapped_and_never_copied(cli, code, images):
    blocks = {"zeros": block("array.zeros", shape=[100, 100]), "step": expr(code, x="last")}
    blocks["last"] = block("flow.delay", initial="zeros", next="step")
    plan = cli.plan(body(blocks, y="step"))
    assert [step["kind"] for step in steady(plan)] == ["map"]
    assert plan["bytes"] == images * 40_000


@pytest.mark.parametrize("shape", [(150, 203), (3, 2)])
def test_a_blur_that_is_thinned_out_is_stored_at_the_smaller_size(heddle, shape):
    blocks = {
        "soft": block("image.blur", x="x", sigma=1.5),
        "rows": block("array.slice", {"axis": 0}, x="soft", step=2),
        "small": block("array.slice", {"axis": 1}, x="rows", start=1, step=3),
        "softer": block("image.blur", x="small", sigma=2),
    }
    patch, inputs = body(blocks, y="softer"), {"x": IMAGE[: shape[0], : shape[1]]}
    fused, apart = (heddle.run(patch, inputs, flags=f)["y"] for f in ([], ["--no-fusion"]))
    assert np.array_equal(fused, apart)
    if shape == IMAGE.shape:
        assert heddle.plan(patch, inputs)["bytes"] < 2.5 * IMAGE.nbytes


def stored_blocks(heddle, patch, inputs):
    return {each["block"] for each in heddle.plan(patch, inputs)["stored"]}


def test_a_cheap_step_from_a_stored_value_is_not_stored_too(heddle):
    blocks = {
        "costly": expr(" + ".join(f"sin(x * {k})" for k in range(1, 10)), x="x"),
        "flux": block("math.mul", a="costly", b="x"),
        "above": block("array.roll", {"axis": 0}, x="flux", shift=1),
        "left": block("array.roll", {"axis": 1}, x="flux", shift=1),
        "y": expr("a + b - c", a="above", b="left", c="costly"),
    }
    patch, inputs = body(blocks, y="y"), {"x": IMAGE}
    assert stored_blocks(heddle, patch, inputs) == {"costly", "y"}
    costly = sum(np.sin(IMAGE * k) for k in range(1, 10))
    expected = np.roll(costly * IMAGE, 1, 0) + np.roll(costly * IMAGE, 1, 1) - costly
    assert np.allclose(heddle.run(patch, inputs)["y"], expected, atol=1e-5)


@pytest.mark.parametrize(("side", "channels"), [(4, 3), (7, 3), (12, 4), (16, 3)])
def test_squares_are_pooled_in_one_kernel_one_axis_after_the_other(heddle, side, channels):
    squares = np.random.default_rng(side).random((19, side, 37, side, channels), np.float32)
    blocks = {
        "across": block("array.max", {"axis": 3}, x="x"),
        "down": block("array.sum", {"axis": 1}, x="across"),
    }
    patch, inputs = body(blocks, y="down"), {"x": squares}
    assert stored_blocks(heddle, patch, inputs) == {"down"}
    fused, apart = (heddle.run(patch, inputs, flags=f)["y"] for f in ([], ["--no-fusion"]))
    assert np.array_equal(fused, apart)
    assert np.allclose(fused, squares.max(3).sum(1))


@pytest.mark.parametrize(("code", "launches"), [("y", 1), ("y.sample(here.uv * 0.5)", 2)])
def test_a_stencil_that_also_gathers_gets_no_tile(cli, code, launches):
    blocks = {
        "curl": expr("x.at(1, 0) - x.at(-1, 0) - x.at(0, 1) + x.at(0, -1)", x="x"),
        "y": expr(f"c.at(1, 0) - c.at(0, 1) + {code}", c="curl", y="x"),
    }
    assert cli.plan(body(blocks, y="y"), {"x": IMAGE})["launches"] == launches


@pytest.mark.parametrize("flags", [[], ["--no-fusion"]])
def test_forty_stencils_need_at_most_four_images(cli, flags):
    assert cli.plan(stencil_chain(40), {"x": IMAGE}, flags)["bytes"] <= 4 * IMAGE.nbytes


@pytest.mark.parametrize("edge", PADS)
@pytest.mark.parametrize("shape", [(150, 203), (56, 112), (1, 1), (2, 70), (0, 5)])
def test_stencils_on_tiles_match_numpy(heddle, edge, shape):
    expected = image = IMAGE[: shape[0], : shape[1]]
    for _ in range(6 if image.size else 0):
        p = np.pad(expected, 1, PADS[edge])
        expected = (p[1:-1, :-2] + p[2:, 2:] + p[:-2, 1:-1] + expected) * np.float32(0.25)
    assert np.array_equal(
        heddle.run(stencil_chain(6, edge), {"x": image}, flags=["--guard-bands"])["y"], expected
    )
    assert heddle.plan(stencil_chain(6, edge), {"x": IMAGE})["launches"] == 2


def test_a_loop_of_maps_is_one_kernel(cli):
    inner = body({"sum": block("array.sum", x="x"), "b": block("math.div", a="x", b="sum")}, x="b")
    patch = body({"loop": block("flow.repeat", count="n", x="x") | {"body": inner}}, y="loop.x")
    last = cli.plan(patch | {"inputs": {"n": knob(3, "i32")}}, {"x": IMAGE})["steps"][-1]
    assert last["resident"]
    assert {"loop/sum", "loop/b"} <= set(last["blocks"])


def test_fusion_is_bounded(cli):
    blocks = {f"b{k}": block("math.sin", x=f"b{k - 1}" if k else "x") for k in range(5000)}
    steps = cli.plan(body(blocks, y="b4999"), {"x": IMAGE})["steps"]
    assert 10 < max(len(step["blocks"]) for step in steps) < 200


def test_the_scalars_that_a_kernel_works_out_count_toward_its_bound(cli):
    blocks = {}
    for k in range(60):
        blocks |= {
            f"s{k}_{j}": block("math.add", a=f"s{k}_{j - 1}" if j else 1.0, b=2.0)
            for j in range(20)
        }
        blocks[f"m{k}"] = block("math.mul", a=f"m{k - 1}" if k else "x", b=f"s{k}_19")
    assert (
        max(len(step["blocks"]) for step in cli.plan(body(blocks, y="m59"), {"x": IMAGE})["steps"])
        < 200
    )


def test_knobs_of_every_size_share_a_kernel(heddle):
    knobs = {
        "b": knob(True),
        "z": knob([1, 2], "c64"),
        "h": knob(3, "f16"),
        "w": knob([4, 5], "c64"),
    }
    blocks = {
        "a": block("math.where", condition="b", a="z", b="x"),
        "y": expr("a * h + w", a="a", h="h", w="w"),
    }
    assert (
        heddle.run(body(blocks, y="y") | {"inputs": knobs}, {"x": np.complex64([0])})["y"]
        == 7 + 11j
    )
