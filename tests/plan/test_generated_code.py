"""What the generated code may depend on, and what `heddle plan` shows of the compiler."""

import copy
import re

import pytest

from everyday_work import EVERYDAY
from further_work import FURTHER
from patches import block, body, expr, knob

WORK = EVERYDAY | FURTHER


def printed(cli, patch, *flags, status=0):
    return cli.command(
        "plan", cli.write("patch.json", {"heddle": 1} | patch), *flags, status=status
    )


def kernels(cli, patch):
    return set(re.split(r"(?m)^// step .*", printed(cli, patch, "--after", "codegen").stdout))


def on(blocks, **shapes):
    inputs = {name: {"type": "f32", "shape": shape} for name, shape in shapes.items()}
    return body(blocks, y=list(blocks)[-1]) | {"inputs": inputs}


def cut(x, axis, **ends):
    return block("array.slice", {"axis": axis}, x=x, **ends)


def along(kind, x, axis):
    return block(f"array.{kind}", {"axis": axis, "keepdims": True}, x=x)


# Each has an input `x` of [rows, 40].
BY_ROWS = {
    "softmax": {
        "top": along("max", "x", 1),
        "e": expr("exp(x - top)", x="x", top="top"),
        "total": along("sum", "e", 1),
        "y": block("math.div", a="e", b="total"),
    },
    "centred columns": {"m": along("mean", "x", 0), "y": block("math.sub", a="x", b="m")},
    "differences": {
        "a": cut("x", 0, start=1),
        "b": cut("x", 0, stop=-1),
        "y": block("math.sub", a="a", b="b"),
    },
    "transpose": {"t": block("array.transpose", x="x"), "y": block("math.sin", x="t")},
    "joined": {"j": block("array.concatenate", a="x", b="x"), "y": block("math.sin", x="j")},
    "stencils": {"a": expr("x.at(1, 1) + x", x="x"), "y": expr("x.at(-2, 1) + x", x="a")},
    "blur": {"y": block("image.blur", x="x", sigma=2)},
    "all pairs": {
        "p": along("sum", "x", 1),
        "q": block("array.reshape", x="p", shape=[1, -1]),
        "d": expr("abs(p - q)", p="p", q="q"),
        "y": along("min", "d", 1),
    },
}


@pytest.mark.parametrize("name", BY_ROWS)
def test_a_new_length_of_the_first_axis_changes_no_code(cli, name):
    first, *others = (kernels(cli, on(BY_ROWS[name], x=[n, 40])) for n in (3, 16, 40, 777, 30_000))
    assert others == [first] * 4


@pytest.mark.parametrize("name", WORK)
def test_new_values_change_no_code(cli, name):
    patch = WORK[name](int).patch()
    changed = copy.deepcopy(patch)
    for each in changed["blocks"].values():
        ports = each.get("in", {})
        ports |= {port: value * 1.5 + 1 for port, value in ports.items() if type(value) is float}
    assert kernels(cli, changed) == kernels(cli, patch)


def test_new_bounds_and_shifts_change_no_code(cli):
    def moved(start, shift, sigma):
        blocks = {"a": cut("x", 1, start=start), "b": block("array.roll", x="a", shift=shift)}
        return on(blocks | {"y": block("image.blur", x="b", sigma=sigma)}, x=[50, 400])

    assert kernels(cli, moved(1, 0, 0.5)) == kernels(cli, moved(32, -7, 9.0))


def test_a_slice_that_happens_to_be_whole_changes_no_code(cli):
    def pooled(start):
        blocks = {"a": along("max", "x", 3), "b": cut("a", 0, start=start)}
        return on(blocks | {"y": along("sum", "b", 1)}, x=[40, 16, 37, 16, 4])

    assert kernels(cli, pooled(0)) == kernels(cli, pooled(1))


def test_names_change_no_code(cli):
    def named(name):
        blocks = {"a": expr("x.at(1, 0) + x", x="x"), "y": expr(f"{name}.at(0, 1)", **{name: "a"})}
        return on(blocks, x=[500, 500])

    assert cli.plan(named("force"))["launches"] == 1
    assert kernels(cli, named("force")) == kernels(cli, named("height_map"))


@pytest.mark.parametrize("name", ["raymarch", "layer_norm", "grade"])
def test_other_work_of_the_everyday_kinds_is_one_launch(cli, name):
    assert cli.plan(FURTHER[name](int).patch())["launches"] == 1


def test_a_loop_with_a_knob_for_its_count_stays_in_registers(cli):
    step = body({"f": expr("x * x + 0.25", x="x")}, x="f")
    patch = on({"r": block("flow.repeat", count="n", x="x") | {"body": step}}, x=[100])
    patch["inputs"]["n"] = knob(50, "i32")
    assert [(s["kind"], s["resident"]) for s in cli.plan(patch)["steps"]] == [("map", False)]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("lower", '"total"'),
        ("simplify", "d0=9"),
        ("partition", "row"),
        ("kernels", "Teams<"),
        ("allocate", "buffer"),
        ("assemble", "step"),
        ("codegen", "heddle_run"),
    ],
)
def test_each_pass_prints_what_it_made(cli, name, words):
    assert words in printed(cli, on(BY_ROWS["softmax"], x=[9, 40]), "--after", name).stdout


def test_an_unknown_pass_is_refused_with_the_known_ones(cli):
    said = printed(cli, on(BY_ROWS["softmax"], x=[9, 40]), "--after", "fuse", status=2).stderr
    assert "partition" in said


def test_explain_says_why_each_value_is_stored(cli):
    blocks = {
        "wave": block("math.sin", x="x"),
        "sorted": block("array.sort", x="wave"),
        "half": block("math.mul", a="sorted", b=0.5),
        "y": block("math.cos", x="half"),
    }
    patch = on(blocks, x=[1000])
    why = {each["block"]: each["why"] for each in cli.plan(patch)["stored"]}
    assert set(why) == {"wave", "sorted", "y"}
    assert '"sorted"' in why["wave"]
    assert "output" in why["y"]
    assert all(reason in printed(cli, patch, "--explain").stdout for reason in why.values())
