"""Draws steps one after another. The seed gives the theme, so that a few seeds try every family."""

import contextlib
import random

from . import loops, maps, movements, products, reductions, stencils
from .draft import SMALL, Draft, Unfit, Value, largest, need
from .loops import Step

FAMILIES: dict[str, tuple[Step, ...]] = {
    "maps": (maps.curve, maps.affine, maps.combine, maps.select, maps.outer, maps.position),
    "shifts": (
        *(movements.slice_, movements.slice_, movements.flip, movements.differences),
        *(movements.roll, movements.roll_by_data, movements.pad, movements.pad),
        movements.concatenate,
    ),
    "layouts": (
        *(movements.transpose, movements.transpose, movements.split_axis, movements.merge_axes),
        *(movements.regroup, movements.to_vectors, movements.from_vectors, movements.broadcast),
    ),
    "reductions": (
        *(reductions.reduction, reductions.nested, reductions.fed_back, reductions.fed_back),
        *(reductions.softmax, reductions.normalise),
    ),
    "products": (products.all_pairs, products.matmul, products.layers),
    "indices": (
        *(movements.gather, movements.look_up, movements.filter_),
        *(products.scatter, products.histogram),
    ),
    "stencils": (
        *(stencils.neighbours, stencils.chain, stencils.blur),
        *(stencils.gradient, stencils.convolve),
    ),
    "loops": (loops.own_loop, loops.stencil_loop, loops.reducing_loop, loops.nested_loop),
}
STEPS = {step.__name__ for family in FAMILIES.values() for step in family}
THEMES = [name for name in FAMILIES if name != "maps"]
STRANDS = 2
STEPS_IN_A_STRAND = 5


def start(draft: Draft, theme: str) -> Value:
    lanes = draft.pick(1, 1, 1, 1, 1, 2, 3, 4)
    shape = draft.shape(draft.pick(1, 2, 2, 2, 3, 3, 4), 50_000 // lanes)
    if theme in ("products", "loops") and draft.chance(0.6):
        shape, lanes = (*draft.shape(draft.pick(1, 1, 2), 4000), draft.pick(*SMALL, 16)), 1
    x = draft.fresh(shape, lanes, draft.pick(*["f32"] * 7, "u8", "i32", "f16", "f64"))
    draft.values.append(x)
    if draft.chance(0.2):
        with contextlib.suppress(Unfit):
            return movements.filter_(draft, x)
    return x


def take_step(draft: Draft, x: Value, theme: str) -> Draft:
    """Gives a draft whose last value is the step's result."""
    while True:
        family = theme if draft.chance(0.45) else draft.pick(*FAMILIES, "maps", "shifts", "layouts")
        step, trial = draft.pick(*FAMILIES[family]), draft.copy()
        try:
            result = step(trial, x)
            size = largest(result.array)
            # A loose bound would let faults through, and so would a value that has worn flat.
            need(size < 1e5 and result.error <= 2e-3 * size)
            need(result.array.size >= min(x.array.size, 8) or draft.chance(0.25))
            need(result.array.size < 2 or result.array.std() > 0 or draft.chance(0.1))
        except Unfit:
            continue
        trial.values.append(result)
        trial.steps.append(step.__name__)
        return trial


def random_patch(seed: int) -> Draft:
    draft, theme = Draft(random.Random(seed)), THEMES[seed % len(THEMES)]
    for _ in range(STRANDS):
        strand = [start(draft, theme)]
        for _ in range(STEPS_IN_A_STRAND):
            x = strand[-1] if draft.chance(0.85) else draft.pick(*strand)
            draft = take_step(draft, x, theme)
            strand.append(draft.values[-1])
    # Few values in the middle are outputs, as an output must be stored.
    read = [link for block in draft.blocks.values() for link in block["in"].values()]
    for x in draft.values:
        if x.link not in draft.inputs and (x.link not in read or draft.chance(0.1)):
            draft.outputs[f"out{len(draft.outputs)}"] = x
    return draft
