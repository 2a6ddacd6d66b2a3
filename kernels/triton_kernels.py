"""The Triton kernels, and how each is exported."""

import triton
import triton.language as tl


@triton.jit
def softmax(x, out, columns, BLOCK: tl.constexpr):
    """The softmax of each row of a matrix."""
    row = tl.program_id(0).to(tl.int64) * columns
    lanes = tl.arange(0, BLOCK)
    peaks = tl.full([BLOCK], float("-inf"), tl.float32)
    for start in range(0, columns, BLOCK):
        values = tl.load(x + row + start + lanes, start + lanes < columns, float("-inf"))
        peaks = tl.maximum(peaks, values)
    peak = tl.max(peaks)
    sums = tl.zeros([BLOCK], tl.float32)
    for start in range(0, columns, BLOCK):
        values = tl.load(x + row + start + lanes, start + lanes < columns, float("-inf"))
        sums += tl.exp(values - peak)
    total = tl.sum(sums)
    for start in range(0, columns, BLOCK):
        inside = start + lanes < columns
        values = tl.load(x + row + start + lanes, inside)
        tl.store(out + row + start + lanes, tl.exp(values - peak) / total, inside)


@triton.jit
def matmul_f16(a, b, out, m, n, k, TILE: tl.constexpr, DEPTH: tl.constexpr):
    """The product of two f16 matrices of any size, on tensor cores, summed in f32."""
    rows = (tl.program_id(0) * TILE + tl.arange(0, TILE)).to(tl.int64)[:, None]
    columns = (tl.program_id(1) * TILE + tl.arange(0, TILE)).to(tl.int64)[None, :]
    total = tl.zeros([TILE, TILE], tl.float32)
    for start in range(0, k, DEPTH):
        inner = (start + tl.arange(0, DEPTH)).to(tl.int64)
        left = tl.load(a + rows * k + inner[None, :], (rows < m) & (inner[None, :] < k), 0)
        right = tl.load(b + inner[:, None] * n + columns, (inner[:, None] < k) & (columns < n), 0)
        total = tl.dot(left, right, total)
    tl.store(out + rows * n + columns, total, (rows < m) & (columns < n))


EXPORTS = [
    {
        "kernel": softmax,
        "parameters": {
            "x": {"type": "f32[rows, columns]", "help": "The scores."},
            "out": {"type": "out f32*", "help": "Rows that add up to 1."},
            "columns": "i32",
            "BLOCK": 256,
        },
        "grid": ["rows"],
    },
    {
        "kernel": matmul_f16,
        "parameters": {
            "a": {"type": "f16[m, k]", "help": "The left matrix."},
            "b": {"type": "f16[k, n]", "help": "The right matrix."},
            "out": {"type": "out f32[m, n]", "help": "The product."},
            "m": "i32",
            "n": "i32",
            "k": "i32",
            "TILE": 32,
            "DEPTH": 32,
        },
        "grid": ["cdiv(m, 32)", "cdiv(n, 32)"],
    },
]
