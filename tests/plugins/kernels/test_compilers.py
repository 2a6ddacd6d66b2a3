"""PTX from Triton and Numba, and what `heddle import` makes of it."""

import json
import shutil

import numpy as np
import pytest
from kernel_samples import SAMPLES, architecture, compiled, one_block
from numpy.testing import assert_allclose, assert_array_equal

RANDOM = np.random.default_rng(4)
INPUTS = {
    "a": RANDOM.integers(-3, 4, (256, 192)).astype(np.float16),
    "b": RANDOM.integers(-3, 4, (192, 128)).astype(np.float16),
    "v": RANDOM.integers(-9, 9, 256 * 128).astype(np.float32),
}
ALL_THREE = {
    "halved": {"type": "math.mul", "in": {"a": "a", "b": 0.5}},
    "product": {"type": "triton_matmul", "in": {"a": "halved", "b": "b"}},
    "flat": {"type": "array.reshape", "in": {"x": "product", "shape": [256 * 128]}},
    "sum": {"type": "triton_axpy", "in": {"x": "flat", "y": "v", "alpha": 2}},
    "scaled": {"type": "numba_scale", "in": {"x": "sum", "factor": 0.25}},
    "result": {"type": "math.add", "in": {"a": "scaled", "b": 1}},
}
IN_ONE_GRAPH = {"blocks": ALL_THREE, "outputs": {"y": "result"}}
COUNTING = {
    "next": {"type": "math.add", "in": {"a": "i", "b": 1}},
    "more": {"type": "math.less", "in": {"a": "next", "b": 3}},
}
IN_A_LOOP = {
    "blocks": {
        "loop": {
            "type": "flow.while",
            "in": {"a": "a", "b": "b", "v": "v", "i": 0},
            "set": {"limit": 10},
            "body": {
                "blocks": ALL_THREE | COUNTING,
                "outputs": {"v": "result", "i": "next", "continue": "more"},
            },
        }
    },
    "outputs": {"y": "loop.v"},
}
ON_PATH = ["--plugins", SAMPLES]


def one_pass(v):
    product = INPUTS["a"].astype(np.float32) @ INPUTS["b"].astype(np.float32)
    return (product.ravel() + v) * 0.25 + 1


@pytest.fixture
def hopper(heddle):
    if architecture(heddle) != 90:
        pytest.skip("the Triton samples run only on Hopper")
    return heddle


@pytest.mark.parametrize("patch", [IN_ONE_GRAPH, IN_A_LOOP])
def test_the_samples_plan_with_no_gpu(cli, patch):
    plan = cli.plan(patch, INPUTS, ON_PATH)
    assert plan["outputs"][0]["shape"] == [256 * 128]
    assert plan["launches"] >= 5


@pytest.mark.cuda_only
def test_the_samples_match_numpy_in_one_graph(hopper):
    result = hopper.run(IN_ONE_GRAPH, INPUTS, frames=2, flags=ON_PATH)
    assert_array_equal(result["y"], one_pass(INPUTS["v"]))


@pytest.mark.cuda_only
def test_the_samples_match_numpy_inside_a_while(hopper):
    result = hopper.run(IN_A_LOOP, INPUTS, frames=2, flags=ON_PATH)
    assert_array_equal(result["y"], one_pass(one_pass(one_pass(INPUTS["v"]))))


@pytest.mark.cuda_only
def test_a_kernels_value_is_a_hot_edit(heddle):
    patch = one_block(SAMPLES / "numba_scale.ptx", {"x": "x", "factor": "gain"})
    patch["inputs"] = {"gain": {"value": 2}}
    x = INPUTS["v"][:1001].reshape(7, 143)
    result = heddle.run(patch, {"x": x}, frames=2, at=[(1, {"gain": 3})], flags=["--json"])
    assert_array_equal(result["y"], x * 3)
    assert result.json()["edits"][0]["levels"] == ["hot"]


def test_files_on_the_search_path_are_listed_by_stem(cli):
    blocks = {b["id"]: b for b in cli.command("blocks", "--json", *ON_PATH).json()["blocks"]}
    assert [port["name"] for port in blocks["triton_axpy"]["inputs"]] == ["x", "y", "alpha"]
    assert [port["type"] for port in blocks["triton_matmul"]["outputs"]] == ["f32"]


def test_the_cpu_device_refuses_a_kernel_by_name(cli):
    patch = one_block(SAMPLES / "numba_scale.ptx", {"x": "v"})
    assert 'block "k"' in cli.run(patch, INPUTS, status=1).stderr


@pytest.mark.parametrize(
    ("a", "b", "words"),
    [
        ((100, 64), (64, 128), ["m % 128 == 0", "m = 100"]),
        ((128, 64), (128, 128), ['input "b"', "[k, n]", "k = 64"]),
        ((128,), (64, 128), ['input "a"', "[m, k]", "[128]"]),
    ],
)
def test_shapes_and_requirements_are_checked_while_planning(cli, a, b, words):
    patch = one_block(SAMPLES / "triton_matmul.ptx", {"a": "a", "b": "b"})
    message = cli.error(patch, {"a": np.zeros(a, "f2"), "b": np.zeros(b, "f2")})
    assert all(word in message for word in words), message


def imported(runner, name):
    for file in (f"{name}.ptx", f"{name}.triton.json"):
        if (SAMPLES / file).exists():
            shutil.copy(SAMPLES / file, runner.folder)
    notes = runner.command("import", f"{name}.ptx").stderr
    return json.loads((runner.folder / f"{name}.json").read_text()), notes


def kinds(sidecar):
    return [f"{p['type']} {p.get('direction', '')}".strip() for p in sidecar["parameters"]]


def test_import_hides_tritons_scratch_and_finds_its_grid(cli):
    sidecar, notes = imported(cli, "triton_axpy")
    assert kinds(sidecar) == ["f32* in", "f32* in", "f32* out", "f32", "i32"]
    assert sidecar["grid"] == ["cdiv(size(x0), 1024)"]
    assert "guessed" in notes


def test_import_reads_tritons_metadata(cli):
    sidecar, _ = imported(cli, "triton_matmul")
    assert sidecar["shared_bytes"] == 98304
    assert kinds(sidecar) == ["f16* in", "f16* in", "f32* out", "i32", "i32", "i32"]


def test_import_folds_numbas_array_descriptors(cli):
    assert kinds(imported(cli, "numba_scale")[0]) == ["f32* in", "f32* out", "f32"]


@pytest.mark.cuda_only
def test_imported_samples_run_as_drafted(hopper):
    imported(hopper, "triton_axpy")
    imported(hopper, "numba_scale")
    blocks = {
        "sum": {"type": "./triton_axpy.ptx", "in": {"x0": "v", "x1": "v", "value3": 2}},
        "k": {"type": "./numba_scale.ptx", "in": {"x": "sum", "value2": 0.1}},
    }
    v = INPUTS["v"][:5003]
    result = hopper.run({"blocks": blocks, "outputs": {"y": "k"}}, {"v": v})
    assert_allclose(result["y"], v * 0.3, rtol=1e-6)


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ("add", ["f32* in", "f32* in", "f32* out", "i32"]),
        ("shift", ["i32* in", "i32* out", "u8", "i64"]),
        ("bump", ["f32* inout", "i32"]),
    ],
)
def test_import_reads_nvccs_ptx(cli, entry, expected):
    cli.write("k.ptx", compiled("features"))
    assert kinds(cli.command("import", "k.ptx", "--entry", entry, "--print").json()) == expected
    assert not (cli.folder / "k.json").exists()


def test_import_never_overwrites_unasked(cli):
    shutil.copy(SAMPLES / "numba_scale.ptx", cli.folder)
    mine = cli.write("numba_scale.json", "mine")
    assert "--force" in cli.command("import", "numba_scale.ptx", status=1).stderr
    assert mine.read_text() == "mine"
    cli.command("import", "numba_scale.ptx", "--force")
    assert json.loads(mine.read_text())["entry"] == "numba_scale"


def test_import_keeps_metadata_that_has_the_sidecars_name(cli):
    shutil.copy(SAMPLES / "triton_matmul.ptx", cli.folder / "k.ptx")
    metadata = (SAMPLES / "triton_matmul.triton.json").read_text()
    cli.write("k.json", metadata)
    assert "Triton's metadata" in cli.error(one_block("./k.ptx", {}))
    cli.command("import", "k.ptx", "--force")
    assert (cli.folder / "k.triton.json").read_text() == metadata
