"""Arrays shared with no copy: with NumPy on cpu, and with PyTorch, CuPy and JAX on cuda."""

import gc
import os
import subprocess
import sys
import weakref

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import heddle

DOUBLING = {
    "inputs": {"x": {"type": "f32"}},
    "blocks": {"twice": {"type": "math.mul", "in": {"a": "x", "b": 2}}},
    "outputs": {"y": "twice"},
}
# Long enough that work which is not ordered after it would surely run first.
STALL_CYCLES = 200_000_000


def test_a_bound_array_is_read_in_place_and_then_let_go():
    x = np.arange(8, dtype="f4")
    engine = heddle.Engine(DOUBLING, "cpu")
    engine.bind("x", x)
    x += 1
    alive = weakref.ref(x)
    del x
    assert alive() is not None
    assert_array_equal(engine.run()["y"], np.arange(1, 9) * 2)
    engine.close()
    assert alive() is None


def test_a_refused_array_is_not_kept():
    engine = heddle.Engine(DOUBLING, "cpu")
    with pytest.raises(ValueError, match="contiguous"):
        engine.bind("x", np.zeros((4, 4), "f4").T)
    x = np.zeros(4, "i4")
    alive = weakref.ref(x)
    with pytest.raises(heddle.Error, match="not converted"):
        engine.bind("x", x)
    del x
    gc.collect()
    assert alive() is None


@pytest.mark.parametrize("shape", [(), (0,), (3, 1, 5)])
def test_a_view_follows_the_frames_and_outlives_the_engine(shape):
    x = np.ones(shape, "f4")
    x.flags.writeable = False
    engine = heddle.Engine(DOUBLING, "cpu")
    engine.bind("x", x)
    engine.run()
    y = np.from_dlpack(engine.run_in_place({"x": np.full(shape, 2, "f4")})["y"])
    engine.run({"x": np.full(shape, 3, "f4")})
    engine.close()
    gc.collect()
    assert_array_equal(y, np.full(shape, 6, "f4"), strict=True)


@pytest.mark.parametrize("through_delay", [False, True])
def test_a_view_can_be_fed_back(device, through_delay):
    blocks = {
        "sorted": {"type": "array.sort", "in": {"x": "head"}, "set": {"axis": 1}},
        "head": {"type": "array.slice", "in": {"x": "x", "stop": 100}, "set": {"axis": 1}},
        "mean": {"type": "array.mean", "in": {"x": "sorted"}},
        "turned": {"type": "array.roll", "in": {"x": "x", "shift": 1}, "set": {"axis": 0}},
        "y": {"type": "math.sub", "in": {"a": "turned", "b": "mean"}},
        "last": {"type": "flow.delay", "in": {"initial": "x", "next": "y"}},
    }
    outputs = {"y": "y"} | ({"last": "last"} if through_delay else {})
    x = np.random.default_rng(0).random((200, 1000), np.float32)
    with heddle.Engine({**DOUBLING, "blocks": blocks, "outputs": outputs}, device) as engine:
        view = engine.run_in_place({"x": x})["y"]
        for _ in range(3):
            x = np.roll(x, 1, 0) - x[:, :100].mean()
            assert np.allclose(engine.read("y"), x, atol=1e-5)
            engine.bind("x", view)
            view = engine.run_in_place(frames=2)["y"]


def test_a_counted_view_has_its_count():
    patch = heddle.Patch()
    keep = patch.block("math.less", {"a": patch.input("x"), "b": 0})
    patch.output("y", patch.block("array.filter", {"x": "x", "keep": keep}))
    view = heddle.Engine(patch, "cpu").run_in_place({"x": np.float32([1, -2, 3, -4, 5])})["y"]
    assert view.shape == (5,)
    assert np.from_dlpack(view)[: np.from_dlpack(view.count)].tolist() == [-2, -4]


def test_shared_arrays_survive_an_exception_and_the_interpreters_exit():
    code = f"""
import heddle, numpy as np
engine = heddle.Engine({DOUBLING}, "cpu")
engine.bind("x", np.ones(4, "f4"))
kept = np.from_dlpack(engine.run_in_place()["y"])
np.from_dlpack(engine.view("y"))[99]
"""
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    done = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True)
    assert done.returncode == 1
    assert done.stderr.splitlines()[-1].startswith(b"IndexError")


@pytest.fixture
def torch(device):
    return pytest.importorskip("torch")


@pytest.mark.cuda_only
def test_pytorch_tensors_are_shared(torch):
    x = torch.arange(1000.0, device="cuda")
    engine = heddle.Engine(DOUBLING)
    y = torch.from_dlpack(engine.run_in_place({"x": x})["y"])
    assert y.is_cuda and torch.equal(y, x * 2)
    x += 1
    engine.launch()
    assert torch.equal(y, x * 2)
    assert_array_equal(engine.run({"x": torch.ones(3)})["y"], [2, 2, 2])
    with pytest.raises(TypeError, match="element type"):
        engine.set("x", x.bfloat16())
    with pytest.raises(ValueError, match="the engine is on the cpu"):
        heddle.Engine(DOUBLING, "cpu").set("x", x)


@pytest.mark.cuda_only
@pytest.mark.parametrize("own_stream", [False, True])
def test_frames_take_their_turn_in_the_partner_stream(torch, own_stream):
    stream = torch.cuda.Stream() if own_stream else torch.cuda.default_stream()
    engine = heddle.Engine(DOUBLING)
    if own_stream:
        engine.partner_stream = stream
    with torch.cuda.stream(stream):
        x = torch.zeros(1 << 22, device="cuda")
        y = torch.from_dlpack(engine.run_in_place({"x": x})["y"])
        copies = []
        for value in range(1, 5):
            torch.cuda._sleep(STALL_CYCLES)
            x.fill_(value)
            engine.launch()
            copies.append(y.clone())
        assert [each.unique().tolist() for each in copies] == [[2], [4], [6], [8]]


@pytest.mark.cuda_only
def test_dlpack_alone_orders_both_handovers(torch):
    engine = heddle.Engine(DOUBLING)
    engine.partner_stream = None
    x = torch.zeros(1 << 22, device="cuda")
    torch.from_dlpack(engine.run_in_place({"x": x})["y"]).clone().add_(1).fill_(0)
    torch.cuda.synchronize()
    producer, consumer = torch.cuda.Stream(), torch.cuda.Stream()
    with torch.cuda.stream(producer):
        torch.cuda._sleep(5 * STALL_CYCLES)
        view = engine.run_in_place({"x": x.fill_(21)})["y"]
    with torch.cuda.stream(consumer):
        assert torch.from_dlpack(view).clone().unique().tolist() == [42]


@pytest.mark.cuda_only
def test_cupy_arrays_are_shared(device):
    cupy = pytest.importorskip("cupy")
    x = cupy.asarray(np.arange(1000, dtype="f4"))
    engine = heddle.Engine(DOUBLING)
    y = cupy.from_dlpack(engine.run_in_place({"x": x})["y"])
    assert_array_equal(y.get(), np.arange(1000) * 2)
    x.set(np.ones(1000, "f4"))
    engine.launch()
    assert_array_equal(y.get(), np.full(1000, 2))


@pytest.mark.cuda_only
def test_jax_arrays_are_shared(device, monkeypatch):
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    jnp = pytest.importorskip("jax.numpy")
    x = jnp.arange(1000, dtype="float32")
    engine = heddle.Engine(DOUBLING)
    engine.bind("x", x)
    y = jnp.from_dlpack(engine.run_in_place()["y"])
    assert y.device == x.device
    assert_array_equal(y + 1, np.arange(1000) * 2 + 1)
