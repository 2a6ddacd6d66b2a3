"""Where buffers lie: they overlap only if their steps cannot, and sharing changes no result."""

from itertools import combinations

import numpy as np
import pytest

from heddle_command import ROOT
from patches import block, body, expr, knob
from random_patches import random_patch
from work_sets import ARRAY_WORK

EXAMPLES = sorted((ROOT / "docs" / "examples").glob("*.json"))


def standardised(name="x"):
    """Two reductions down long columns, each split between blocks, and then a map."""
    return {
        f"{name}_mean": block("array.mean", {"axis": 0}, x=name),
        f"{name}_off": block("math.sub", a=name, b=f"{name}_mean"),
        f"{name}_square": block("math.mul", a=f"{name}_off", b=f"{name}_off"),
        f"{name}_spread": block("array.mean", {"axis": 0}, x=f"{name}_square"),
        f"{name}_out": expr("a / sqrt(b)", a=f"{name}_off", b=f"{name}_spread"),
    }


def tables(*names, shape=(40_000, 72)):
    return {"inputs": {name: {"type": "f32", "shape": shape} for name in names}}


def overlapping(plan):
    placed = [(k, each) for k, each in enumerate(plan["buffers"]) if "allocation" in each]
    return [
        (j, k)
        for (j, a), (k, b) in combinations(placed, 2)
        if a["allocation"] == b["allocation"]
        and max(a["offset"], b["offset"]) < min(a["offset"] + a["bytes"], b["offset"] + b["bytes"])
    ]


def clashes(plan):
    earlier, users = {}, [set() for _ in plan["buffers"]]
    for step in plan["steps"]:
        earlier[step["id"]] = set(step["after"]).union(*(earlier[k] for k in step["after"]))
        for buffer in step["reads"] + step["writes"]:
            users[buffer].add(step["id"])
    outputs = {each["buffer"] for each in plan["outputs"]}

    def ends_before(a, b):
        return a not in outputs and all(users[a] <= earlier[step] for step in users[b])

    return [
        (a, b)
        for a, b in overlapping(plan)
        if plan["buffers"][a]["kind"] != plan["buffers"][b]["kind"]
        or not (ends_before(a, b) or ends_before(b, a))
    ]


@pytest.mark.parametrize("flags", [[], ["--no-fusion"]])
def test_buffers_overlap_only_if_their_steps_cannot(cli, flags):
    patches = [*EXAMPLES, *(make(int).patch() for make in ARRAY_WORK.values())]
    for seed in range(40):
        draft = random_patch(seed)
        for name, value in draft.inputs.items():
            np.save(cli.folder / f"{name}.npy", value.as_file())
        assert not clashes(cli.plan(cli.write("random.json", draft.document()), flags=flags)), seed
    pairs = 0
    for number, patch in enumerate(patches):
        file = patch if number < len(EXAMPLES) else cli.write("work.json", patch)
        result = cli.command("plan", file, "--json", *flags, status=None)
        if flags and result.status != 0:  # Unfused, all pairs of two lists are too many to store.
            continue
        assert not clashes(result.json()), number
        pairs += len(overlapping(result.json()))
    assert pairs > 20


def test_partial_results_lie_where_the_output_will(cli):
    plan = cli.plan(body(standardised(), y="x_out") | tables("x"))
    assert sum(each["bytes"] for each in plan["buffers"]) > 2 * 40_000 * 72 * 4 + 4096
    assert plan["bytes"] == 2 * 40_000 * 72 * 4 + 3 * 72 * 4  # Means, spreads and tickets.


def test_branches_that_run_side_by_side_share_nothing(cli):
    patch = body(standardised("a") | standardised("b"), a="a_out", b="b_out") | tables("a")
    patch["inputs"] |= tables("b", shape=(30_000, 40))["inputs"]
    plan = cli.plan(patch)
    branches = [{plan["buffers"][k]["name"][0] for k in pair} for pair in overlapping(plan)]
    assert branches and all(len(each) == 1 for each in branches)


def test_without_reuse_each_buffer_has_an_allocation(cli):
    plan = cli.plan(body(standardised(), y="x_out") | tables("x"), flags=["--no-reuse"])
    assert not overlapping(plan)
    assert plan["bytes"] == sum(each["bytes"] for each in plan["buffers"])


@pytest.mark.parametrize("columns", [(72, 40), (40, 72), (90, 150, 60)])
def test_tickets_are_clean_after_the_buffers_beside_them_move(heddle, columns):
    whole = np.random.default_rng(0).random((20_000, 150), np.float32)
    blocks = {"x": block("array.slice", {"axis": 1}, x="whole", stop="columns")} | standardised()
    patch = body(blocks, y="x_out") | {"inputs": {"columns": knob(columns[0], "i32")}}
    edits = [(2 * k, {"columns": each}) for k, each in enumerate(columns) if k > 0]
    shared, apart = (
        heddle.run(patch, {"whole": whole}, frames=2 * len(columns), at=edits, flags=flags)["y"]
        for flags in ([], ["--no-reuse"])
    )
    part = whole[:, : columns[-1]].astype(np.float64)
    assert np.allclose(shared, (part - part.mean(0)) / part.std(0), atol=1e-4)
    assert np.array_equal(shared, apart)


def test_many_columns_are_reduced_with_no_partial_results(cli):
    blocks = {"sum": block("array.sum", {"axis": 1}, x="x")}
    plan = cli.plan(body(blocks, y="sum") | tables("x", shape=(300, 500, 70)))
    assert plan["bytes"] == 300 * 501 * 70 * 4
