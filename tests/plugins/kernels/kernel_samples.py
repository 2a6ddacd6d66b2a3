"""The sample kernels, and patches of one block around them."""

import functools
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

SAMPLES = Path(__file__).parent / "samples"


@functools.cache
def compiled(name, ending=".ptx", architecture="sm_75"):
    """What nvcc makes of a sample."""
    nvcc = os.environ.get("CUDACXX") or shutil.which("nvcc") or "/usr/local/cuda/bin/nvcc"
    if not shutil.which(nvcc):
        pytest.skip("no nvcc")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, name + ending)
        options = [f"-{ending[1:]}", f"-arch={architecture}", "-o", path]
        subprocess.run([nvcc, *options, SAMPLES / f"{name}.cu"], check=True)
        return path.read_bytes()


def parameters(*texts, **extra):
    """From "name type [direction]", with more fields by name."""
    listed = [dict(zip(("name", "type", "direction"), t.split(), strict=False)) for t in texts]
    return [each | extra.get(each["name"], {}) for each in listed]


def one_block(kind, links, settings=None, output="k"):
    block = {"type": str(kind), "in": links, "set": settings or {}}
    return {"blocks": {"k": block}, "outputs": {"y": output}}


def architecture(heddle):
    """The first card's, such as 90."""
    card = heddle.command("devices", "--json").json()["devices"][0]
    return int(card["compute_capability"].replace(".", ""))
