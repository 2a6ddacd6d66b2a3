"""Sidecars in each form, and files that are wrong."""

import json

import numpy as np
import pytest
from kernel_samples import SAMPLES, architecture, compiled, one_block, parameters
from numpy.testing import assert_array_equal

X = np.arange(600, dtype=np.float32) % 7 - 3
ADD = parameters("a f32*", "b f32*", "sum f32* out", "n u32")
LINKS = {"a": "x", "b": "x"}
AXPY = (SAMPLES / "triton_axpy.ptx").read_text()


def short_form(entry, *texts):
    listed = [each | {"isPointer": each["type"].endswith("*")} for each in parameters(*texts)]
    return {"entryPoint": entry, "blockSize": 256, "sharedMemoryBytes": 0, "parameters": listed}


def long_form(rule):
    buffer = {"ptx_type": ".u64", "is_pointer": True, "element_type": "f32"}
    source = buffer | {"direction": "in", "semantic": "input_buffer"}
    target = buffer | {"direction": "out", "semantic": "output_buffer", "shape_rule": rule}
    return {
        "name": "add",
        "version": "1.0.0",
        "category": "Math",
        "summary": "Adds two vectors.",
        "tags": ["math"],
        "max_threads": 1024,
        "req_threads": None,
        "shared_memory_static": 0,
        "remarks": "Notes are ignored.",
        "parameters": [
            {
                "index": 3,
                "name": "num",
                "ptx_type": ".u32",
                "is_pointer": False,
                "semantic": "element_count",
            },
            {"index": 0, "name": "a"} | source,
            {"index": 1, "name": "b"} | source,
            {"index": 2, "name": "sum"} | target,
        ],
    }


SHORT_ADD = short_form("add", "a float* in", "b float* in", "sum float* out", "n uint in")
SHORT_APPEND = short_form(
    "positives", "x float* in", "kept float* out", "counter uint* inout", "n int in"
)


def patch_with(runner, sidecar, links=LINKS, settings=None, code=None):
    runner.write("k.ptx", compiled("features") if code is None else code)
    runner.write("k.json", sidecar)
    return one_block("./k.ptx", links, settings)


@pytest.mark.parametrize(
    ("rule", "shape"),
    [
        ("same", [20, 30]),
        ("same(1)", [3, 1, 30]),
        ("broadcast(0,1)", [3, 20, 30]),
        ("[N, 16]", [600, 16]),
        ("scalar", []),
    ],
)
def test_the_long_forms_shape_rules(cli, rule, shape):
    patch = patch_with(cli, long_form(rule), {"a": "a", "b": "b"})
    plan = cli.plan(patch, {"a": X.reshape(20, 30), "b": X[:90].reshape(3, 1, 30)})
    assert plan["outputs"][0]["shape"] == shape


def test_the_short_form_takes_shapes_from_the_block(cli):
    patch = patch_with(cli, SHORT_ADD, settings={"shapes": {"sum": ["n / 2", 2]}})
    assert cli.plan(patch, {"x": X})["outputs"][0]["shape"] == [300, 2]


def test_an_inout_uint_pointer_counts_the_output_before_it(cli):
    assert cli.plan(patch_with(cli, SHORT_APPEND, {"x": "x"}), {"x": X})["outputs"][0]["counted"]


@pytest.mark.cuda_only
def test_both_existing_forms_run_unchanged(heddle):
    for sidecar in (SHORT_ADD, long_form("same")):
        assert_array_equal(heddle.run(patch_with(heddle, sidecar), {"x": X})["y"], X + X)
    kept = heddle.run(patch_with(heddle, SHORT_APPEND, {"x": "x"}), {"x": X}, frames=2)["y"]
    assert_array_equal(np.sort(kept), np.sort(X[X > 0]))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_windows_saves_them(cli, encoding):
    def saved(text):
        return text.replace("\n", "\r\n").encode(encoding)

    sidecar = "// mine\n" + json.dumps({"entry": "add", "parameters": ADD}, indent=1)[:-2] + ",}"
    patch = patch_with(cli, saved(sidecar), code=saved(compiled("features").decode()))
    assert cli.check(patch, {"x": X}).stderr == ""


def changed(position, **fields):
    return {"parameters": [p | fields if i == position else p for i, p in enumerate(ADD)]}


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"entry": "ad"}, ['no entry "ad"', "bump"]),
        ({"entry": None}, ["several kernels", '"entry"']),
        ({"parameters": ADD[:3]}, ["describes 3", "takes 4"]),
        (changed(3, type="f32"), ['"n"', "f32", "integer of 4 bytes"]),
        (changed(3, type="u64"), ['"n"', "8 bytes", "4 bytes"]),
        (changed(1, type="u64"), ['"b"', "is a pointer"]),
        (changed(3, type="uint*"), ['"n"', "u32*"]),
        (changed(0, type="flaot*"), ['"flaot*" is unknown']),
        (changed(1, name="a"), ["named twice"]),
        (changed(2, direction="up"), ['"direction" must be']),
        (changed(2, shape=["m"]), ['"m" is neither']),
        (changed(2, shape=["size(sum)"]), ["depends on itself"]),
        (changed(2, shape="same(z)"), ['"z"', "not a buffer"]),
        (changed(3, size="size(a) * 10000000"), ["6000000000", "does not fit"]),
        ({"gird": 1}, ['Did you mean "grid"']),
        ({"Grid": 1}, ["Letter case"]),
        ({"grid": "n /"}, ["at the end"]),
        ({"grid": "n / 0"}, ["divides by zero", "n = 600"]),
        ({"grid": "n * 9223372036854775807"}, ["overflows"]),
        ({"grid": "-n"}, ["negative"]),
        ({"grid": 1, "threads": 1}, ["not both"]),
        ({"block": 0}, ["from 1 to"]),
        ({"sidecar": 2}, ["newer Heddle"]),
    ],
)
def test_a_wrong_sidecar_says_what_is_wrong(cli, fields, words):
    message = cli.error(patch_with(cli, {"entry": "add", "parameters": ADD} | fields), {"x": X})
    assert 'block "k"' in message
    assert all(word in message for word in words), message


def test_an_error_points_to_the_sidecars_line(cli):
    sidecar = """{"entry": "bump", "parameters": [
        {"name": "x", "type": "f32*"},
        {"name": "n", "type": "f32"}]}"""
    assert "k.json:3:" in cli.error(patch_with(cli, sidecar, {"x": "x"}), {"x": X})


def test_a_number_is_never_taken_for_a_pointer(cli):
    code = compiled("features").replace(b"_Z5shiftPKiPihx", b"shift")
    listed = parameters("x i32*", "out i32* out", "by u8", "n i32*")
    patch = patch_with(cli, {"entry": "shift", "parameters": listed}, {}, code=code)
    assert "parameter 4 is an integer of 8 bytes" in cli.error(patch)


def test_a_mangled_name_gives_away_a_wrong_element_type(cli):
    listed = parameters("x f64*", "out f32* out", "factor f32")
    code = (SAMPLES / "numba_scale.ptx").read_bytes()
    assert "parameter 1 is f32*" in cli.error(
        patch_with(cli, {"parameters": listed}, {}, code=code)
    )


def test_trailing_parameters_are_hidden_only_for_triton(cli):
    sidecar = json.loads((SAMPLES / "triton_axpy.json").read_text())
    links = {"x": "x", "y": "x"}
    cli.check(patch_with(cli, sidecar, links, code=AXPY), {"x": X})
    message = cli.error(
        patch_with(cli, sidecar | {"convention": "cuda"}, links, code=AXPY), {"x": X}
    )
    assert "describes 5" in message
    assert "takes 7" in message
    message = cli.error(patch_with(cli, sidecar | {"block": 1024}, links, code=AXPY), {"x": X})
    assert "128 x 1 x 1" in message


def test_what_may_go_out_of_bounds_is_pointed_out(cli):
    sidecar = {"entry": "add", "parameters": ADD}
    patch = patch_with(cli, sidecar, {"a": "x", "b": "short"})
    assert "past its end" in cli.check(patch, {"x": X, "short": X[:9]}).stderr
    assert "more than any buffer" in cli.error(
        patch_with(cli, sidecar, LINKS | {"n": 601}), {"x": X}
    )
    reverse = {"entry": "reverse", "parameters": parameters("x f32*", "out f32* out", "n i32")}
    assert '"shared_bytes"' in cli.error(patch_with(cli, reverse, {"x": "x"}), {"x": X})


@pytest.mark.parametrize("share", [0, 0.02, 0.05, 0.3, 0.99])
def test_truncated_ptx_is_refused(cli, share):
    patch = patch_with(cli, {"parameters": []}, {}, code=AXPY[: int(len(AXPY) * share)])
    assert "cut short" in cli.error(patch)


def test_a_truncated_cubin_is_refused(cli):
    cli.write("k.cubin", compiled("features", ".cubin")[:-9])
    cli.write("k.json", {"entry": "add", "parameters": ADD})
    assert "cut short" in cli.error(one_block("./k.cubin", {}))


def test_a_kernel_without_a_sidecar_points_to_import(cli):
    cli.write("k.ptx", AXPY)
    assert "heddle import k.ptx" in cli.error(one_block("./k.ptx", {}))
    assert "k " not in [
        line[:2] for line in cli.command("blocks", "--plugins", ".").stdout.split("\n")
    ]


@pytest.mark.cuda_only
def test_ptx_that_is_too_new_is_explained(heddle):
    lines = compiled("features").decode().split("\n")
    code = "\n".join(".version 99.0" if line.startswith(".version") else line for line in lines)
    patch = patch_with(heddle, {"entry": "add", "parameters": ADD}, code=code)
    message = heddle.run(patch, {"x": X}, status=1).stderr
    assert 'block "k"' in message
    assert "driver" in message


@pytest.mark.cuda_only
def test_a_wrong_architecture_is_explained(heddle):
    own = architecture(heddle)
    heddle.write("k.cubin", compiled("features", ".cubin", "sm_80" if own < 80 else "sm_75"))
    heddle.write("k.json", {"entry": "add", "parameters": ADD})
    message = heddle.run(one_block("./k.cubin", LINKS), {"x": X}, status=1).stderr
    assert 'block "k"' in message
    assert f"sm_{own}" in message
