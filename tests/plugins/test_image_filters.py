"""Filters, resizing and colour against SciPy, Pillow, Python's colorsys and published values."""

import colorsys

import numpy as np
import scipy.ndimage
from PIL import Image

from block_cases import Cases, sample
from heddle_command import Heddle

EDGES = {"clamp": "nearest", "wrap": "wrap", "zero": "constant"}
ULPS = 50


def test_blur(heddle: Heddle) -> None:
    x, stack = sample("f4", (13, 9)), sample("f4", (2, 5, 7, 3))
    cases = Cases(heddle)
    for edge, mode in EDGES.items():
        for part, sigma in [(x, 1.3), (x, 0), (x, 6), (x[:1, :1], 1), (x[:0], 1)]:
            expected = scipy.ndimage.gaussian_filter(part, sigma, mode=mode)
            cases.expect("image.blur", {"x": part, "sigma": sigma}, expected, ULPS, edge=edge)
    expected = scipy.ndimage.gaussian_filter(stack, (0, 0.7, 2, 0), mode="nearest")
    cases.expect("image.blur", {"x": cases.buffer(stack, 3), "sigma": [2, 0.7]}, expected, ULPS)
    levels = sample("u1", (5, 7))
    expected = scipy.ndimage.gaussian_filter(np.float32(levels), 2, mode="nearest")
    cases.expect("image.blur", {"x": levels, "sigma": np.float32(2)}, expected, ULPS)
    cases.check()


def test_convolve_and_gradient(heddle: Heddle) -> None:
    x, colour = sample("f4", (13, 9)), sample("f4", (5, 7, 3))
    cases = Cases(heddle)
    for edge, mode in EDGES.items():
        for part, size in [(x, (3, 5)), (x, (2, 4)), (x[:1, :1], (3, 3)), (x[:0], (1, 1))]:
            kernel = sample("f4", size, 1)
            expected = scipy.ndimage.convolve(part, kernel, mode=mode)
            cases.expect("image.convolve", {"x": part, "kernel": kernel}, expected, ULPS, edge=edge)
    expected = scipy.ndimage.convolve1d(colour, [1, 2, -1], 1, mode="nearest")
    given = {"x": cases.buffer(colour, 3), "kernel": [1, 2, -1]}
    cases.expect("image.convolve", given, expected, ULPS)
    for method, beside in {"central": [0, 1, 0], "sobel": [1, 2, 1], "scharr": [3, 10, 3]}.items():
        kernel = np.outer(beside, [-0.5, 0, 0.5]) / sum(beside)
        for part in (x, x[:1, :1], x[:0]):
            block = cases.block("image.gradient", {"x": part}, method=method)
            cases.equals(f"{block}.dx", scipy.ndimage.correlate(part, kernel, mode="nearest"), ULPS)
            cases.equals(
                f"{block}.dy", scipy.ndimage.correlate(part, kernel.T, mode="nearest"), ULPS
            )
    cases.check()


def test_resize(heddle: Heddle) -> None:
    x, colour = sample("f4", (23, 17)), sample("f4", (5, 7, 3))
    cases = Cases(heddle)
    filters = Image.Resampling
    methods = {"linear": filters.BILINEAR, "cubic": filters.BICUBIC, "nearest": filters.NEAREST}
    for method, pillow in methods.items():
        for part, shape in [(x, [7, 37]), (x, [23, 17]), (x, [1, 1]), (x[:1, :1], [3, 2])]:
            expected = np.asarray(Image.fromarray(part).resize((shape[1], shape[0]), pillow))
            cases.expect("image.resize", {"x": part, "shape": shape}, expected, 200, method=method)
        cases.expect("image.resize", {"x": x, "shape": [0, 17]}, x[:0], method=method)
        cases.expect("image.resize", {"x": x[:0], "like": x}, 0 * x, method=method)
    planes = [Image.fromarray(colour[..., k]).resize((17, 23), filters.BILINEAR) for k in range(3)]
    cases.expect("image.resize", {"x": cases.buffer(colour, 3), "like": x}, np.dstack(planes), 200)
    cases.check()


def test_colour_spaces(heddle: Heddle) -> None:
    colours = np.random.default_rng(0).random((37, 4), "f4")
    colours[:3, :3] = [[1, 0, 0], [1, 1, 1], [0, 0, 0]]
    rgb, alpha = colours[:, :3], colours[:, 3:]
    cases = Cases(heddle)
    made = {}
    for space in ("linear", "hsv", "ycbcr", "xyz", "oklab"):
        made[space] = cases.block("image.convert_color", {"x": cases.buffer(colours, 4)}, to=space)
        cases.expect("image.convert_color", {"x": made[space]}, colours, 400, **{"from": space})
    linear = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    cases.equals(made["linear"], np.hstack([linear, alpha]), 8)
    cases.equals(
        made["hsv"], np.hstack([[colorsys.rgb_to_hsv(*c) for c in rgb], alpha], dtype="f4"), 8
    )
    for size in (0, 1, 37):
        cases.expect("image.convert_color", {"x": rgb[:size, 0]}, linear[:size, 0], 8, to="linear")
    grey = cases.buffer(colours, 4)
    cases.expect("image.luma", {"x": grey}, rgb @ np.float32([0.299, 0.587, 0.114]), 4)
    cases.expect(
        "image.luma", {"x": grey}, rgb @ np.float32([0.2126, 0.7152, 0.0722]), 4, linear=True
    )
    cases.check()
    result = cases.run(made)
    red_and_white = {
        "xyz": [[0.4124, 0.2126, 0.0193], [0.9505, 1, 1.089]],
        "oklab": [[0.628, 0.2249, 0.1258], [1, 0, 0]],
    }
    for space, published in red_and_white.items():
        np.testing.assert_allclose(result[space][:2, :3], published, atol=2e-4)
    pillow = Image.fromarray(np.uint8(np.rint(rgb[None] * 255))).convert("YCbCr")
    np.testing.assert_allclose(result["ycbcr"][:, :3] * 255, np.asarray(pillow)[0], atol=1.6)


def test_colour_maps_and_tone_maps(heddle: Heddle) -> None:
    cases = Cases(heddle)
    middles = {
        "viridis": [0.128, 0.567, 0.551],
        "magma": [0.716, 0.215, 0.475],
        "inferno": [0.736, 0.216, 0.330],
        "plasma": [0.798, 0.280, 0.470],
    }
    for name, middle in middles.items():
        cases.expect("image.color_map", {"x": 128, "high": 255}, np.float32(middle), 4e4, name=name)
    table = [[0, 0, 1], [1, 1, 1], [1, 0, 0]]
    x = np.float32([-9, -1, -0.3, 0, 0.8, 1, np.inf, np.nan])
    ramp = np.stack(
        [np.interp(np.fmax(x, -1), [-1, 0, 1], c) for c in np.transpose(table)], -1, dtype="f4"
    )
    for size in (0, 1, 8):
        cases.expect("image.color_map", {"x": x[:size], "low": -1, "colors": table}, ramp[:size], 4)
    light = np.float32([[0, 0.18, 1, 0.5], [-1, 40, 3, 7]])
    c = 2 * np.maximum(light[:, :3], 0)
    film = np.minimum(c * (2.51 * c + 0.03) / (c * (2.43 * c + 0.59) + 0.14), 1)
    for method, curve in {
        "aces": film,
        "reinhard": c / (1 + c),
        "exponential": -np.expm1(-c),
    }.items():
        given = {"x": cases.buffer(light, 4), "exposure": 1}
        cases.expect("image.tone_map", given, np.hstack([curve, light[:, 3:]]), 8, method=method)
        cases.expect("image.tone_map", {"x": np.float32([np.inf])}, np.float32([1]), method=method)
    cases.expect("image.tone_map", {"x": x[:0]}, x[:0])
    cases.check()


def test_mistakes_are_explained(cli: Heddle) -> None:
    x = sample("f4", (4, 5))
    cases = Cases(cli)
    assert "[height, width]" in cases.error("image.blur", {"x": x[0]})
    assert "one row" in cases.error("image.convolve", {"x": x, "kernel": x[None]})
    assert 'give "shape"' in cases.error("image.resize", {"x": x})
    assert "three channels" in cases.error("image.convert_color", {"x": x}, to="hsv")
    assert "image.to_float" in cases.error("image.tone_map", {"x": sample("u1", 3)})
    assert "1 to 4 channels" in cases.error("image.color_map", {"x": x, "colors": x})
