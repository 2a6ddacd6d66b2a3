"""Each way of passing arguments and launching, from nvcc's PTX and cubins, and from source."""

import numpy as np
import pytest
from kernel_samples import SAMPLES, architecture, compiled, one_block, parameters
from numpy.testing import assert_array_equal

X = np.arange(1000, dtype=np.float32) % 17 - 8
LINE = parameters("p_negate u8", "p_slope f64", "p_offset f32x2", "p_x f32*", "p_n i32")
PARAMETERS = {
    "add": parameters("a f32*", "b f32*", "sum f32* out", "n u32"),
    "shift": parameters("x i32*", "out i32* out", "by u8", "n i64"),
    "line": [{"name": "p", "fields": LINE}, *parameters("out f32* out")],
    "bump": parameters("x f32* inout", "n i32"),
    "positives": parameters("x f32*", "kept f32* out", "counter u32* out", "n i32"),
    "twice": parameters("x f32*", "rows i32*", "out f32* out"),
    "total": parameters("x i32*", "sum i32* out", "n i32", sum={"zero": True}),
    "places": parameters("out i32* out", "width i32", "height i32", "depth i32"),
    "reverse": parameters("x f32*", "out f32* out", "n i32"),
    "cluster_size": parameters("out i32* out"),
    "rotate": parameters("x f32*", "staged f32* out", "out f32* out", "n i32"),
}
APPENDS = {"parameters": {"counter": {"counts": "kept"}}}
WIDE = np.arange(20000, dtype=np.float32)
Z, Y, COLUMN = np.indices((5, 19, 37))

# The entry, its links and settings, the input, and what the block gives.
CASES = {
    "sizes from the buffers": ("add", {"a": "x", "b": "x"}, {}, X, X + X),
    "a mangled name": ("shift", {"x": "x", "by": 200}, {}, X.astype("i4"), X + 200),
    "a struct by value": (
        "line",
        {"p_negate": 1, "p_slope": 0.5, "p_offset": [7, 3], "p_x": "x"},
        {"shapes": {"p_x": ["p_n"]}},
        X,
        -(X * 0.5 + 4),
    ),
    "atomics on an output": (
        "total",
        {"x": "x"},
        {"shapes": {"sum": []}},
        X.astype("i4"),
        X.sum(),
    ),
    "a 3-D grid": (
        "places",
        {"width": 37, "height": 19, "depth": 5},
        {"threads": ["width", "height", "depth"], "block": [8, 4, 2]},
        X,
        Z * 10000 + Y * 100 + COLUMN,
    ),
    "shared memory above 48 KB": (
        "reverse",
        {"x": "x"},
        {"grid": 1, "block": 256, "shared_bytes": "min(n, 16000) * 4"},
        WIDE[:16000],
        WIDE[:16000][::-1],
    ),
    "a cooperative launch": (
        "rotate",
        {"x": "x"},
        {"block": 64, "cooperative": True, "parameters": {"staged": {"direction": "scratch"}}},
        X,
        np.roll(X, -64),
    ),
}


@pytest.fixture(params=[".ptx", ".cubin", ".cu"])
def kernel(request):
    """Puts a sample in a runner's folder, and gives the block that uses one of its entries."""

    def block(heddle, entry, links, settings=None):
        name = "rotate" if entry == "rotate" else "features"
        if request.param == ".cu":
            heddle.write(f"{entry}.cu", (SAMPLES / f"{name}.cu").read_bytes())
        else:
            target = architecture(heddle) if heddle.device == "cuda" else 75
            heddle.write(entry + request.param, compiled(name, request.param, f"sm_{target}"))
            heddle.write(f"{entry}.json", {"parameters": PARAMETERS[entry]})
        settings = {"entry": entry, **(settings or {})}
        return {"type": f"./{entry}{request.param}", "in": links, "set": settings}

    return block


def patch_of(block):
    return one_block(block["type"], block["in"], block["set"])


@pytest.mark.parametrize("case", CASES)
def test_plans_and_compiles_with_no_gpu(cli, kernel, case):
    entry, links, settings, x, expected = CASES[case]
    patch = patch_of(kernel(cli, entry, links, settings))
    assert cli.check(patch, {"x": x}).stderr == ""
    plan = cli.plan(patch, {"x": x})
    assert plan["launches"] == 1
    assert plan["outputs"][0]["shape"] == list(expected.shape)


@pytest.mark.cuda_only
@pytest.mark.parametrize("case", CASES)
def test_matches_numpy_on_every_frame(heddle, kernel, case):
    entry, links, settings, x, expected = CASES[case]
    patch = patch_of(kernel(heddle, entry, links, settings))
    assert_array_equal(heddle.run(patch, {"x": x}, frames=3)["y"], expected)


@pytest.mark.cuda_only
def test_launch_attributes_survive_a_new_size_and_a_rebuild(heddle, kernel):
    entry, links, settings, x, expected = CASES["shared memory above 48 KB"]
    patch = patch_of(kernel(heddle, entry, links, settings))
    larger = {
        "blocks": patch["blocks"] | {"more": {"type": "math.add", "in": {"a": "k", "b": 1}}},
        "outputs": {"y": "more"},
    }
    assert_array_equal(heddle.run(patch, {"x": X}, frames=2, at=[(1, {"x": x})])["y"], expected)
    assert_array_equal(heddle.run(patch, {"x": x}, frames=2, at=[(1, larger)])["y"], expected + 1)


@pytest.mark.cuda_only
def test_inout_never_changes_what_another_block_sees(heddle, kernel):
    patch = {
        "blocks": {
            "doubled": {"type": "math.mul", "in": {"a": "x", "b": 2}},
            "on_input": kernel(heddle, "bump", {"x": "x"}),
            "on_result": kernel(heddle, "bump", {"x": "doubled"}),
        },
        "outputs": {name: name for name in ("x", "doubled", "on_input", "on_result")},
    }
    result = heddle.run(patch, {"x": X}, frames=3)
    for name, expected in {"x": X, "doubled": 2 * X, "on_input": X + 1}.items():
        assert_array_equal(result[name], expected)
    assert_array_equal(result["on_result"], 2 * X + 1)


def appending_patch(heddle, kernel):
    return {
        "blocks": {
            "kept": kernel(heddle, "positives", {"x": "x"}, APPENDS),
            "doubled": kernel(
                heddle, "twice", {"x": "kept"}, {"parameters": {"rows": {"counts": "x"}}}
            ),
            "more": {"type": "math.add", "in": {"a": "doubled", "b": 1}},
        },
        "outputs": {"y": "more"},
    }


def test_appended_rows_stay_counted_downstream(cli, kernel):
    output = cli.plan(appending_patch(cli, kernel), {"x": X})["outputs"][0]
    assert (output["counted"], output["shape"]) == (True, [1000])


@pytest.mark.cuda_only
def test_append_starts_empty_on_each_frame(heddle, kernel):
    result = heddle.run(appending_patch(heddle, kernel), {"x": X}, frames=3)
    assert_array_equal(np.sort(result["y"]), np.sort(X[X > 0]) * 2 + 1)


def test_a_counted_buffer_needs_a_counter(cli, kernel):
    blocks = {
        "kept": kernel(cli, "positives", {"x": "x"}, APPENDS),
        "k": kernel(cli, "bump", {"x": "kept"}),
    }
    assert '"counts": "x"' in cli.error({"blocks": blocks, "outputs": {"y": "k"}}, {"x": X})


@pytest.mark.parametrize("value", [256, -1, 1.5])
def test_a_value_that_does_not_fit_is_not_cast(cli, kernel, value):
    patch = patch_of(kernel(cli, "shift", {"x": "x", "by": value}))
    assert f"{value} does not fit u8" in cli.error(patch, {"x": X.astype("i4")})


def test_a_knob_that_does_not_fit_is_not_cast(cli, kernel):
    patch = patch_of(kernel(cli, "shift", {"x": "x", "by": "knob"}))
    patch["inputs"] = {"knob": {"type": "i32", "value": 300}}
    assert "300 does not fit u8" in cli.error(patch, {"x": X.astype("i4")})


@pytest.mark.cuda_only
def test_a_new_cluster_size_takes_effect(heddle, kernel):
    if architecture(heddle) < 90:
        pytest.skip("this card has no clusters")

    def patch(size):
        settings = {"shapes": {"out": [8]}, "grid": 8, "block": 32, "cluster": size}
        return patch_of(kernel(heddle, "cluster_size", {}, settings))

    assert_array_equal(heddle.run(patch(2))["y"], [2] * 8)
    assert_array_equal(heddle.run(patch(2), frames=2, at=[(1, patch(4))])["y"], [4] * 8)


@pytest.mark.cuda_only
@pytest.mark.parametrize(
    ("settings", "limit"),
    [
        ({"block": 2048}, "1024"),
        ({"grid": [1, 70000]}, "65535"),
        ({"shared_bytes": 10**7}, "shared"),
    ],
)
def test_a_launch_past_a_limit_names_the_block_and_the_limit(heddle, kernel, settings, limit):
    patch = patch_of(kernel(heddle, "add", {"a": "x", "b": "x"}, settings))
    message = heddle.run(patch, {"x": X}, status=1).stderr
    assert 'block "k"' in message
    assert limit in message.replace(",", "")
