"""The fft blocks against NumPy and SciPy."""

import numpy as np
import scipy.signal

from block_cases import Cases, sample
from heddle_command import Heddle

# An error is relative to the whole spectrum, whose elements here reach about 100.
ULPS = 1000
SHAPES = [(1,), (2,), (16,), (131,), (6, 9), (5, 8), (7, 1), (1, 7), (1, 1), (3, 5, 4)]


def test_complex_transforms(heddle: Heddle) -> None:
    cases = Cases(heddle)
    for shape in SHAPES:
        x = sample("c8", shape)
        cases.expect("fft.fft", {"x": x}, np.fft.fftn(x), ULPS)
        cases.expect("fft.ifft", {"x": x}, np.fft.ifftn(x), 20)
    for norm in ("ortho", "forward"):
        cases.expect("fft.fft", {"x": x}, np.fft.fftn(x, norm=norm), 50, norm=norm)
        cases.expect("fft.ifft", {"x": x}, np.fft.ifftn(x, norm=norm), ULPS, norm=norm)
    cases.expect("fft.fft", {"x": np.int16([1, 2, 3])}, np.complex64(np.fft.fft([1, 2, 3])), 20)
    cases.expect("fft.fft", {"x": x[:0]}, x[:0])
    cases.check()


def test_real_transforms(heddle: Heddle) -> None:
    cases = Cases(heddle)
    for shape in SHAPES:
        x = sample("f4", shape)
        spectrum = cases.block("fft.rfft", {"x": x})
        cases.equals(spectrum, np.fft.rfftn(x), ULPS)  # The inverse must not destroy it.
        cases.expect("fft.irfft", {"x": spectrum, "like": x}, x, 50, assume_hermitian=True)
        # No real signal has this spectrum.
        noise = sample("c8", np.fft.rfftn(x).shape)
        expected = np.fft.irfftn(noise, shape, range(x.ndim))
        cases.expect("fft.irfft", {"x": noise, "n": shape[-1]}, expected, 50)
    cases.expect("fft.irfft", {"x": noise}, np.fft.irfftn(noise), 50)
    cases.expect("fft.rfft", {"x": x[:0]}, noise[:0], axes=[1, 2])
    cases.expect("fft.irfft", {"x": cases.block("fft.rfft", {"x": x[0, 0, :0]})}, x[0, 0, :0])
    cases.check()


def test_axes_lanes_and_counts_are_batches(heddle: Heddle) -> None:
    x = sample("f4", (5, 6, 7, 3))
    vectors = (cases := Cases(heddle)).buffer(x, 3)
    for link, axes in [
        (x, [-1]),
        (x, [1]),
        (x, [2, 0]),
        (x, [1, 2, 3]),
        (vectors, [0, 1, 2]),
        (vectors, [1]),
    ]:
        cases.expect("fft.fft", {"x": link}, np.fft.fftn(x, axes=axes), ULPS, axes=axes)
        spectrum = cases.block("fft.rfft", {"x": link}, axes=axes)
        cases.equals(spectrum, np.fft.rfftn(x, axes=axes), ULPS)
        cases.expect("fft.irfft", {"x": spectrum, "like": link}, x, 50, axes=axes)
    spectrum = cases.block("fft.rfft", {"x": cases.counted(x, 2)}, axes=2)
    cases.equals(spectrum, np.fft.rfft(x[:2], axis=2), ULPS)
    cases.expect("fft.irfft", {"x": spectrum, "like": x}, x[:2], 50, axes=2)
    cases.check()


def test_a_filter_between_transforms_is_four_launches(cli: Heddle) -> None:
    cases = Cases(cli)
    x = sample("f4", (8, 6))
    filtered = cases.block("math.mul", {"a": cases.block("fft.rfft", {"x": x}), "b": 0.5})
    back = cases.block("fft.irfft", {"x": filtered, "like": x}, assume_hermitian=True)
    patch = cases.patch({"out": cases.block("math.tanh", {"x": back})})
    assert len(cli.plan(patch, cases.arrays)["steps"]) == 4


def test_frequencies_shifts_and_windows(heddle: Heddle) -> None:
    cases = Cases(heddle)
    for n in (1, 6, 7):
        cases.expect("fft.fftfreq", {"n": n, "d": 0.1}, np.float32(np.fft.fftfreq(n, 0.1)), 2)
        cases.expect("fft.rfftfreq", {"n": n, "d": np.float64(2)}, np.fft.rfftfreq(n, 2), 2)
    for block in ("fft.fftfreq", "fft.rfftfreq", "fft.window"):
        cases.expect(block, {"n": 0}, np.float32([]))
    x = sample("i2", (5, 4))
    cases.expect("fft.fftfreq", {"like": x}, np.float32(np.fft.fftfreq(5))[:, None], 2, axis=0)
    for part in (x, x[:1], x[:0]):
        cases.expect("fft.fftshift", {"x": part}, np.fft.fftshift(part))
        cases.expect("fft.ifftshift", {"x": part}, np.fft.ifftshift(part, 0), axes=0)
    for kind in ("hann", "hamming", "blackman", "blackmanharris", "bartlett"):
        for n, periodic in [(1, True), (8, True), (9, False)]:
            window = np.float32(scipy.signal.get_window(kind, n, periodic))
            cases.expect("fft.window", {"n": n}, window, 4, kind=kind, periodic=periodic)
    cases.check()


def test_convolve(heddle: Heddle) -> None:
    cases = Cases(heddle)
    for dtype, left, right in [("f4", 37, 6), ("f4", 1, 1), ("c8", 9, 3), ("f4", (9, 14), (4, 5))]:
        a, b = sample(dtype, left, 1), sample(dtype, right, 2)
        for mode in ("full", "same", "valid"):
            expected = scipy.signal.convolve(a, b, mode, "direct")
            cases.expect("fft.convolve", {"a": a, "b": b}, expected, ULPS, mode=mode)
    around = scipy.signal.convolve2d(a, b, "same", "wrap")
    cases.expect("fft.convolve", {"a": a, "b": b}, around, ULPS, mode="wrap")
    longer = scipy.signal.fftconvolve(b, a, "same")
    cases.expect("fft.convolve", {"a": b, "b": a}, longer, ULPS, mode="same")
    rows = scipy.signal.fftconvolve(a, b[:1], axes=1)
    cases.expect("fft.convolve", {"a": a, "b": b[0]}, rows, ULPS, axes=1)
    colour = sample("f4", (9, 14, 3))
    glow = scipy.signal.fftconvolve(colour, b[..., None], "same")
    cases.expect("fft.convolve", {"a": cases.buffer(colour, 3), "b": b}, glow, ULPS, mode="same")
    cases.expect("fft.convolve", {"a": a[0, :0], "b": b[0]}, np.float32([]))
    cases.expect("fft.convolve", {"a": a[0], "b": b[0, :0]}, 0 * a[0], mode="same")
    cases.check()


def test_mistakes_are_explained(cli: Heddle) -> None:
    x = sample("c8", (4, 5))
    cases = Cases(cli)
    assert "real numbers" in cases.error("fft.rfft", {"x": x})
    assert "length 5 has 3 frequencies" in cases.error("fft.irfft", {"x": x, "like": x})
    assert "at most 3 axes" in cases.error("fft.fft", {"x": sample("f4", (2, 2, 2, 2))})
    assert "listed twice" in cases.error("fft.fft", {"x": x}, axes=[1, -1])
    assert "no axis 2" in cases.error("fft.fft", {"x": x}, axes=2)
    assert "leave axis 0 out" in cases.error("fft.fft", {"x": cases.counted(x, 2)})
    assert 'one of "n" and "like"' in cases.error("fft.window", {})
    assert "longer than a" in cases.error("fft.convolve", {"a": x[:2], "b": x}, mode="valid")
