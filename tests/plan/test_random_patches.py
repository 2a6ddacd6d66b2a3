"""Random patches agree with NumPy, and give the same bits fused and unfused.

HEDDLE_TEST_SEED is the first seed, and HEDDLE_TEST_ROUNDS how many to try.
"""

import os

import numpy as np
import pytest

from heddle_command import Heddle
from random_patches import STEPS, Value, random_patch

USUAL_ROUNDS = 56
FIRST = int(os.environ.get("HEDDLE_TEST_SEED", "0"))
ROUNDS = int(os.environ.get("HEDDLE_TEST_ROUNDS", USUAL_ROUNDS))


def first_of(wrong: np.ndarray, got: np.ndarray, wanted: np.ndarray) -> str | None:
    if not wrong.any():
        return None
    at = tuple(map(int, np.argwhere(wrong)[0]))
    return f"{wrong.sum()} of {wrong.size} differ; at {at} is {got[at]!s}, not {wanted[at]!s}"


def against_numpy(got: np.ndarray, value: Value) -> str | None:
    wanted = value.as_file()
    if (got.dtype, got.shape) != (wanted.dtype, wanted.shape):
        return f"{got.dtype} {got.shape}, not {wanted.dtype} {wanted.shape}"
    return first_of(~(np.abs(got.astype(np.float64) - wanted) <= 2 * value.error), got, wanted)


def bit_for_bit(got: np.ndarray, wanted: np.ndarray) -> str | None:
    if (got.dtype, got.shape) != (wanted.dtype, wanted.shape):
        return f"{got.dtype} {got.shape}, not {wanted.dtype} {wanted.shape}"
    bits = f"u{got.itemsize}"
    return first_of(got.view(bits) != wanted.view(bits), got, wanted)


@pytest.mark.parametrize("seed", range(FIRST, FIRST + ROUNDS))
def test_agrees_with_numpy_and_with_itself_unfused(heddle: Heddle, seed: int) -> None:
    draft = random_patch(seed)
    patch = heddle.write(f"seed{seed}.json", draft.document())
    for name, value in draft.inputs.items():
        np.save(heddle.folder / f"{name}.npy", value.as_file())
    print(f"seed {seed}: {patch}, with its inputs beside it. Steps: {' '.join(draft.steps)}")

    fused = heddle.run(patch, flags=["--guard-bands"])
    unfused = heddle.run(patch, flags=["--guard-bands", "--no-fusion"])
    # Guard bands keep buffers apart.
    packed, packed_unfused = (heddle.run(patch, flags=each) for each in ([], ["--no-fusion"]))
    faults = [
        f'output {name} ("{value.link}"), {comparison}: {fault}'
        for name, value in draft.outputs.items()
        for comparison, fault in {
            "fused against NumPy": against_numpy(fused[name], value),
            "unfused against NumPy": against_numpy(unfused[name], value),
            "fused against unfused": bit_for_bit(fused[name], unfused[name]),
            "packed against apart": bit_for_bit(packed[name], fused[name]),
            "packed against apart, unfused": bit_for_bit(packed_unfused[name], unfused[name]),
        }.items()
        if fault
    ]
    faults += [run.stderr for run in (fused, unfused) if "wrote outside" in run.stderr]
    assert not faults, "\n".join([f"seed {seed}: {patch}", *faults])


def test_the_usual_seeds_take_every_step() -> None:
    assert {step for seed in range(USUAL_ROUNDS) for step in random_patch(seed).steps} == STEPS
