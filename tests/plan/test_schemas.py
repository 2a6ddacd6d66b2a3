import json

import pytest

from heddle_command import ROOT

SHIPPED = {
    "patch": sorted(ROOT.glob("docs/examples/*.json")),
    "sidecar": [file for file in sorted(ROOT.glob("kernels/*.json")) if ".triton" not in file.name],
}


def faults(kind, document):
    import jsonschema  # Here, since a run on the cuda device does not need it.

    schema = json.loads((ROOT / "docs" / "schemas" / f"{kind}.schema.json").read_text())
    jsonschema.Draft202012Validator.check_schema(schema)
    return [
        error.message for error in jsonschema.Draft202012Validator(schema).iter_errors(document)
    ]


@pytest.mark.parametrize("kind", SHIPPED)
def test_every_shipped_file_fits_its_schema(kind):
    assert SHIPPED[kind]
    assert [faults(kind, json.loads(file.read_text())) for file in SHIPPED[kind]] == [[]] * len(
        SHIPPED[kind]
    )


@pytest.mark.parametrize(
    "wrong",
    [
        {"heddle": 2},
        {"inputs": {"x": {"type": "float33"}}},
        {"blocks": {"b": {"in": {}}}},
        {"outputs": {"a.b": 1}},
    ],
)
def test_the_schema_refuses_what_the_program_does(cli, wrong):
    assert faults("patch", {"heddle": 1} | wrong)
    assert "json:" in cli.error(wrong)


def test_a_file_may_name_its_schema(cli):
    sidecar = json.loads((ROOT / "kernels" / "median.json").read_text())
    assert faults("sidecar", sidecar | {"grid": [1, 1, 1, 1]})
    cli.write("k.json", {"$schema": "sidecar.schema.json"} | sidecar)
    cli.write("k.ptx", (ROOT / "kernels" / "median.ptx").read_text())
    assert not cli.command("blocks", "./k.ptx").stderr
    assert not cli.check({"$schema": "patch.schema.json", "outputs": {"y": 1}}).stderr
