"""The commands that run nothing."""

import re

import numpy as np
import pytest

AWKWARD = 'say "hi" \\ & \n -> ]'
PATCH = {
    "heddle": 1,
    "inputs": {"x": {"type": "f32", "shape": [64, 64]}},
    "blocks": {
        AWKWARD: {"type": "math.sin", "in": {"x": "x"}},
        "more": {"type": "math.add", "in": {"a": AWKWARD, "b": 1}},
        "spare": {"type": "math.cos", "in": {"x": "x"}},
    },
    "outputs": {"y": "more"},
}


def test_check_needs_no_data_for_an_input_with_a_shape(cli):
    assert cli.command("check", cli.write("p.json", PATCH).name).stdout == "p.json: ok\n"


def test_check_gives_every_error_once_with_its_place(cli):
    lines = [
        '{"heddle": 1, "inputs": {"decay": {"value": 1}}, "blocks": {',
        '"a": {"type": "math.sin", "in": {"x": "decai"}},',
        '"b": {"type": "math.sinn"}}, "outputs": {"y": "a"}}',
    ]
    cli.write("p.json", "\n".join(lines))
    messages = cli.command("check", "p.json", status=1).stderr.splitlines()
    assert [message.split(":")[:2] for message in messages] == [["p.json", "2"], ["p.json", "3"]]


@pytest.mark.parametrize("command", ["check", "plan"])
def test_a_patch_that_cannot_be_read_is_reported_once(cli, command):
    cli.write("cut.json", '{"heddle": 1,')
    for name in ("cut.json", "missing.json"):
        assert cli.command(command, name, status=1).stderr.count(name) == 1


def test_plan_follows_the_given_data_and_flags(cli):
    assert cli.plan(PATCH)["launches"] == 1
    assert cli.plan(PATCH, flags=["--no-fusion"])["launches"] == 2
    assert cli.plan(PATCH, {"x": np.zeros(7, np.float32)})["outputs"][0]["shape"] == [7]


def test_plan_as_text(cli):
    text = cli.command("plan", cli.write("p.json", PATCH)).stdout
    assert text.startswith("1 launch a frame")
    assert re.search(r"y +f32 \[64, 64\]", text)
    assert re.search(r"Unused blocks\n +spare", text)


def test_names_stay_text_in_dot(cli):
    dot = cli.command("plan", cli.write("p.json", PATCH), "--dot", "--no-fusion").stdout
    assert r"say \"hi\" \\ &amp; \n -> ]" in dot
    code = re.sub(r'"(\\.|[^"\\])*"', "", dot)
    assert code.count("->") == 1
    assert "hi" not in code


def test_blocks_lists_and_describes(cli):
    ids = [block["id"] for block in cli.command("blocks", "--json").json()["blocks"]]
    assert {"math.add", "flow.delay"} <= set(ids)
    assert [line.split()[0] for line in cli.command("blocks").stdout.splitlines()] == ids
    assert sorted(re.findall(r"^### (.*)", cli.command("blocks", "--markdown").stdout, re.M)) == ids
    assert re.search(r"set +type", cli.command("blocks", "math.cast").stdout)
    assert "math.cast" in cli.command("blocks", "math.casts", status=1).stderr


def test_a_plugin_that_cannot_load_does_not_stop_the_others(cli):
    cli.write("extra/broken.so", "not a library")
    result = cli.command("blocks", "--plugins", "extra")
    assert "broken.so" in result.stderr
    assert "math.add" in result.stdout


@pytest.mark.parametrize("line", [[], ["chek"], ["check"], ["plan", "p.json", "--json", "--dot"]])
def test_usage_errors_are_status_2(cli, line):
    result = cli.command(*line, status=2)
    assert result.stderr
    assert not result.stdout


def test_help_and_version(cli):
    assert "--frames" in cli.command("run", "--help").stdout
    assert re.fullmatch(r"heddle \d+\.\d+\.\d+\n", cli.command("--version").stdout)


@pytest.mark.cuda_only
def test_devices_describes_the_card(heddle):
    card = heddle.command("devices", "--json").json()["devices"][0]
    assert card["warp_size"] == 32
    assert card["name"] in heddle.command("devices").stdout
