"""Twelve workloads from a theatre: cameras on the stage, haze, a curtain and the sound desk."""

import numpy as np

from array_work import ArrayWork, Data, Extent, constant, photograph, plane, uniform
from further_work import bilinear, length


def exposure(n: Extent) -> ArrayWork:
    """A bright scene is brought into range, by its own mean brightness."""

    def function(xp, scene, weights):
        light = xp.sum(scene * weights, -1, keepdims=True)
        key = xp.exp(xp.mean(xp.mean(xp.log(light + 1e-3), 1), 0))
        scaled = scene * (0.18 / key)
        return xp.cast(xp.sqrt(scaled / (scaled + 1)) * 255, "u8")

    scene = uniform(1, n(1440), n(2560), 3, high=8)
    return ArrayWork(function, [scene, constant(np.array([0.2126, 0.7152, 0.0722]))])


def backdrop(n: Extent) -> ArrayWork:
    """Whatever differs from the mean of the last frames is shown, and the rest is dimmed."""

    def function(xp, frames, now):
        past, x = xp.mean(xp.cast(frames, "f32"), 0), xp.cast(now, "f32")
        differs = xp.sum(xp.abs(x - past), -1, keepdims=True) > 120.3
        return xp.cast(xp.where(differs, x, x * 0.25), "u8")

    size = (n(1080), n(1920), 3)
    return ArrayWork(function, [photograph(8, *size), photograph(*size, seed=3)])


def follow_spot(n: Extent) -> ArrayWork:
    """A lamp points at the centre of what is bright."""

    def function(xp, heat, x, y):
        weight = heat * heat
        total = xp.sum(xp.sum(weight, 1), 0)
        dx = x - xp.sum(xp.sum(weight * x, 1), 0) / total
        dy = y - xp.sum(xp.sum(weight * y, 1), 0) / total
        return heat * xp.exp((dx * dx + dy * dy) * -6)

    return ArrayWork(function, [uniform(1, n(1440), n(2560)), *plane(n(1440), n(2560))])


def haze(n: Extent) -> ArrayWork:
    """Haze in a room spreads, rises and thins."""

    def step(xp, x):
        around = [xp.roll(x, shift, axis) for axis in (0, 1, 2) for shift in (1, -1)]
        return ((x * 0.4 + sum(around[1:], around[0]) * 0.09 + around[0] * 0.05),)

    def function(xp, x):
        return xp.repeat(3, step, (x,))[0]

    return ArrayWork(function, [uniform(1, n(128), n(192), n(256))])


def curtain(n: Extent) -> ArrayWork:
    """Each thread of a curtain keeps its links at their length."""

    def function(xp, now, before):
        moved = now * 1.98 - before * 0.98
        for _ in range(2):
            link = xp.roll(moved, -1, 1) - moved
            pull = link * (0.5 - 0.005 / (length(xp, link) + 0.01))
            moved = moved + pull - xp.roll(pull, 1, 1)
        return moved

    return ArrayWork(function, [uniform(k, n(4096), n(256), 3) for k in (1, 2)])


def snow(n: Extent) -> ArrayWork:
    """Flakes drift on a field of wind."""

    def function(xp, flakes, wind_x, wind_y):
        x, y = flakes[:, 0], flakes[:, 1]
        u, v = (bilinear(xp, wind, x, y) for wind in (wind_x, wind_y))
        moved = [x + u + xp.sin(y * 0.1) * 0.2, y + v + 0.5]
        return xp.concatenate([each[:, None] for each in moved], 1)

    side = n(512)
    flakes = uniform(1, n(2048) * n(2048), 2, high=side - 2)
    return ArrayWork(function, [flakes, *(uniform(k, side, side) for k in (2, 3))])


def meters(n: Extent) -> ArrayWork:
    """Each channel's crest factor in decibels, for each moment."""

    def function(xp, sound):
        peak, power = xp.max(xp.abs(sound), 1), xp.mean(sound * sound, 1)
        return xp.log(peak * peak / power) * 4.343

    return ArrayWork(function, [uniform(1, n(1024), n(480), n(48), low=-1)])


def echoes(n: Extent) -> ArrayWork:
    """Five echoes, and then the whole is made as loud as it can be."""

    def function(xp, sound):
        taps = [xp.roll(sound, 1103 * k * k, 1) * 0.6**k for k in range(1, 6)]
        wet = sum(taps, sound)
        return wet / xp.max(xp.abs(wet), 1, keepdims=True)

    return ArrayWork(function, [uniform(1, n(16), n(1024) * n(512), low=-1)])


def scenery(n: Extent) -> ArrayWork:
    """A scanned mesh is centred, and scaled to fit a ball."""

    def function(xp, points):
        off = points - xp.mean(points, 0)
        return off / xp.max(length(xp, off), 0)

    return ArrayWork(function, [uniform(1, n(2048) * n(2048), 3, low=-3, high=5)])


def facets(n: Extent) -> ArrayWork:
    """Each triangle's area, from its three sides."""
    side = n(1024)

    def function(xp, points, corners):
        p = [xp.take(points, corners[:, k]) for k in range(3)]
        a, b, c = (length(xp, p[k] - p[k - 1]) for k in range(3))
        half = (a + b + c) * 0.5
        return xp.sqrt(xp.abs(half * (half - a) * (half - b) * (half - c)) + 1e-3)

    count = side * side
    corners = Data(
        (2 * count, 3), lambda: (np.arange(2 * count)[:, None] // 2 + [0, 1, side]) % count, "i32"
    )
    return ArrayWork(function, [uniform(1, count, 3), corners])


def gobo(n: Extent) -> ArrayWork:
    """A turning pattern of rings and spokes, with soft edges, in the colour of a gel."""

    def function(xp, x, y, gel):
        far = xp.sqrt(x * x + y * y) + 1e-3
        pattern = xp.sin(far * 40) * xp.cos(x / far * 12 + 0.7)
        lit = xp.clip(pattern * 4 + 0.5, 0.0, 1.0) * xp.clip((1 - far) * 8, 0.0, 1.0)
        return xp.cast(lit[..., None] * gel, "u8")

    gel = constant(np.array([250.0, 140.0, 60.0, 255.0]))
    return ArrayWork(function, [*plane(n(2160), n(3840)), gel])


def shadows(n: Extent) -> ArrayWork:
    """The actors cast a soft shadow on the set behind them."""

    def function(xp, actors, behind):
        cover = actors[..., 3:]
        soft = xp.blur(actors[..., 3], 2.0)
        cast = xp.roll(xp.roll(soft, 12, 0), 20, 1)[..., None]
        return actors[..., :3] * cover + behind * (1 - cast * 0.6) * (1 - cover)

    size = (n(1080), n(1920))
    return ArrayWork(function, [uniform(1, *size, 4), uniform(2, *size, 3)])


THEATRE = {
    make.__name__: make
    for make in (
        *(exposure, backdrop, follow_spot, haze, curtain, snow),
        *(meters, echoes, scenery, facets, gobo, shadows),
    )
}
