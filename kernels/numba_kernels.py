"""The Numba kernels, and how each is exported."""

from numba import cuda, float32


@cuda.jit(device=True)
def inside(index, extent):
    return 0 if index < 0 else index if index < extent else extent - 1


@cuda.jit
def median(x, out):
    """The median of each pixel's 3 by 3 neighbourhood, which removes specks. Edges repeat."""
    column, row = cuda.grid(2)
    height, width = x.shape
    if row >= height or column >= width:
        return
    window = cuda.local.array(9, float32)
    for count in range(9):
        value = x[inside(row + count // 3 - 1, height), inside(column + count % 3 - 1, width)]
        for k in range(count):
            if value < window[k]:
                value, window[k] = window[k], value
        window[count] = value
    out[row, column] = window[4]


@cuda.jit
def mandelbrot(x, y, out, limit):
    """How many steps of z * z + c each point c = x + iy takes to leave the circle of radius 2."""
    i = cuda.grid(1)
    if i >= out.size:
        return
    real = imaginary = 0.0
    steps = 0
    while steps < limit and real * real + imaginary * imaginary <= 4:
        real, imaginary = real * real - imaginary * imaginary + x[i], 2 * real * imaginary + y[i]
        steps += 1
    out[i] = steps


EXPORTS = [
    {
        "kernel": median,
        "parameters": {
            "x": {"type": "f32[height, width]", "help": "A grey image."},
            "out": {"type": "out f32[height, width]", "help": "The filtered image."},
        },
    },
    {
        "kernel": mandelbrot,
        "parameters": {
            "x": {"type": "f64*", "help": "The real parts."},
            "y": {"type": "f64*", "shape": "same(x)", "help": "The imaginary parts."},
            "out": {"type": "out i32*", "help": "The steps, which are `limit` inside the set."},
            "limit": {"type": "i32 = 256", "help": "The most steps to take."},
        },
    },
]
