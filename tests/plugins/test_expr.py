"""math.expr against NumPy. expr_parser_test.cpp has its types and its messages."""

from typing import Any

import numpy as np
import pytest
import scipy.ndimage

from block_cases import Cases, sample
from heddle_command import Heddle

PAD_MODES: dict[str, Any] = {"clamp": "edge", "wrap": "wrap", "zero": "constant"}
SAMPLE_MODES = {"clamp": "nearest", "wrap": "grid-wrap", "zero": "grid-constant"}


def test_expressions(heddle: Heddle) -> None:
    x, y, n, v = sample("f4", 13, 1), sample("f4", 13, 2), sample("i4", 13), sample("f4", (13, 3))
    wide, z = sample("f8", 13), sample("c8", 13)
    cases = Cases(heddle)
    inputs = {"x": x, "y": y, "n": n, "v": cases.buffer(v, 3), "wide": wide, "z": z, "k": 0.1}
    for code, expected in {
        "x - y - 1 + 2 * -x / y": x - y - 1 + 2 * -x / y,
        "n >> 3 & 0xff | n % 7 << 8 ^ ~n": (n >> 3) & 0xFF | ((n % 7) << 8) ^ ~n,
        "x < y == y > 0 || !(x > -1) && n": ((x < y) == (y > 0)) | ~(x > -1) & (n != 0),
        "x > 1 ? 1 : x < -1 ? y : 0.5f": np.where(x > 1, 1, np.where(x < -1, y, 0.5)),
        "max(x, min(y, 0)) * (1 / 3)": np.maximum(x, np.minimum(y, 0)) * (1 / 3),
        "wide * sqrt(2) + pi * k": wide * np.sqrt(2) + np.pi * 0.1,
        "x * k + f32(wide * k)": x * 0.1 + np.float32(wide * 0.1),
        "pow(x, 2) * pow(10, -3)": x * x * 0.001,
        "(x > 0) - (x < 0)": np.sign(x).astype("i1"),
        "(u8)(x * 200) + u8(300)": np.clip(x * 200, 0, 255).astype("u1") + np.uint8(255),
        "f32x4(v.zy, 1, (v)[0]) * x": np.column_stack([v[:, [2, 1]], x * 0 + 1, v[:, 0]])
        * x[:, None],
        "v > 0 ? v : vec3(y)": np.where(v > 0, v, y[:, None]),
        "c64(z.im, z.re) + 1": z.imag + 1j * z.real + 1,
        "7 /* unused inputs still give their shape */": np.full(13, 7),
        "fabsf(x) < inf && nan != nan": np.full(13, True),
    }.items():
        cases.expect("math.expr", inputs, expected, code=code)
    cases.check()


def test_statements(heddle: Heddle) -> None:
    x, v = sample("f4", 41), sample("f4", (41, 3))
    code = [
        "const float limit = 1, half = limit / 2;  // two at once",
        "int steps;",
        "if (x > limit) {",
        "  float x = half;",
        "  v.xz *= x;",
        "  steps += 2.9;",
        "} else if (x < 0) x = -x; else { steps--; }",
        "total = x + v.z",
    ]
    cases = Cases(heddle)
    outputs = ["v", "steps", "total"]
    block = cases.block("math.expr", {"x": x, "v": cases.buffer(v, 3)}, code=code, outputs=outputs)
    scaled = np.where(x[:, None] > 1, v * np.float32([0.5, 1, 0.5]), v)
    cases.equals(f"{block}.v", scaled)
    cases.equals(f"{block}.steps", np.select([x > 1, x < 0], [2, 0], -1).astype("i4"))
    cases.equals(f"{block}.total", abs(x) + scaled[:, 2])
    cases.check()


def test_names_never_become_code(heddle: Heddle) -> None:
    x = sample("f4", 5)
    cases = Cases(heddle)
    inputs = {"class": x, "sin": 2, "t0": 3, "größe": 4, "here": 5, "not a name; }": 6}
    code = "new = class * sin + t0; new * größe - here"
    cases.expect("math.expr", inputs, (x * 2 + 3) * 4 - 5, code=code)
    cases.check()


@pytest.mark.parametrize("edge", PAD_MODES)
def test_reading_elsewhere(heddle: Heddle, edge: str) -> None:
    image, shifts = sample("f4", (5, 7)), sample("u1", (5, 7)) % 3
    uv = np.random.default_rng(1).uniform(-0.3, 1.3, (11, 2)).astype("f4")
    padded = np.pad(image, 2, PAD_MODES[edge])
    rows, columns = np.indices(image.shape)
    cases = Cases(heddle)

    def expect(code: str, expected: Any, ulps: float = 0, **inputs: Any) -> None:
        cases.expect("math.expr", {"x": image, **inputs}, expected, ulps, code=code, edge=edge)

    expect("x.at(2, -1) - x.at(-1) * x", padded[1:-3, 4:] - padded[2:-2, 1:-3] * image)
    expect("x.at(0, n)", padded[rows + 2 + shifts, columns + 2], n=shifts)
    expect("x.get(i, 0) + x[1, i]", padded[2] + padded[3], i=np.arange(-2, 9))
    expect("x[i]", np.pad(image.ravel(), 2, PAD_MODES[edge]), i=np.arange(-2, 37))
    places = (uv * [7, 5] - 0.5).T[::-1]
    between = scipy.ndimage.map_coordinates(image, places, order=1, mode=SAMPLE_MODES[edge])
    expect("x.sample(uv)", between, 64, uv=cases.buffer(uv, 2))
    expect("x.sample(1 - here.uv.x, here.uv.y)", image[:, ::-1], 64)
    expect("x.width * 100 + x.size()", np.int64(735))
    expect("here.index - here.x + here.y * here.height", rows * 12)
    cases.check()


def test_stencils_at_small_sizes_and_on_counted_buffers(heddle: Heddle) -> None:
    line = sample("f4", 9)
    code = "x.at(1) + x.at(0, -1)"
    cases = Cases(heddle)
    for shape in [(), (1, 1), (0, 4)]:
        x = sample("f4", shape)
        cases.expect("math.expr", {"x": x}, x + x, code=code)
    used = line[:4]
    counted = {"x": cases.counted(line, 4)}
    cases.expect("math.expr", counted, np.roll(used, -1) + used, code=code, edge="wrap")
    cases.expect("math.expr", counted, used / 4, code="x / x.size")
    cases.check()


def test_mistakes_name_the_block_and_the_place(cli: Heddle) -> None:
    cases = Cases(cli)
    message = cases.error("math.expr", {"decay": 1}, code=["t = 1;", "out = t * decai;"])
    assert 'Did you mean "decay"?' in message
    assert "block0" in message
    assert "listed twice" in cases.error("math.expr", {}, code="a = 1", outputs=["a", "a"])
    assert "cannot be assigned" in cases.error("math.expr", {}, code="1", outputs=["a b"])
