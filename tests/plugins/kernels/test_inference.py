"""What a source kernel's code and names tell of its launch. None of it needs a GPU."""

import numpy as np
import pytest
from kernel_samples import one_block

X = {"x": np.zeros((100, 300), np.float32)}


def kernel(body, before="", more="", links=None, **settings):
    code = f"{before}\n__global__ void k(const float* x, float* out{more}) {{ {body} }}"
    return one_block("source.cuda", {"x": "x", **(links or {})}, {"code": code, **settings})


@pytest.mark.parametrize(
    ("before", "body", "zeroed"),
    [
        ("", "atomicAdd(&(out[0]), *x);", True),
        ("", "atomicMax((int*)out, 1);", True),
        ("", "float* p = out; atomicAdd(p, 1);", True),
        ("#define ADD(p) atomicAdd(p, 1)", "ADD(out + 1);", True),
        (
            "__device__ void a(float* p) { atomicAdd(p, 1); }__device__ void b(float* p) { a(p); }",
            "b(out);",
            True,
        ),
        ("", "__shared__ float s[2]; atomicAdd(&s[0], 1); *out = s[0];", False),
        ("__device__ void unused(float* p) { atomicAdd(p, 1); }", "*out = 1;", False),
    ],
)
def test_an_output_that_atomics_may_update_starts_as_zeros(cli, before, body, zeroed):
    def steps(**settings):
        return len(cli.plan(kernel(body, before, **settings), X)["steps"])

    assert steps() == steps(parameters={"out": {"zero": False}}) + zeroed


@pytest.mark.parametrize(
    ("before", "row"),
    [
        ("#define ID(a) (blockIdx.a * blockDim.a + threadIdx.a)", "ID(y)"),
        ("#define Y blockIdx.y\n#define A() Y\n#define B() A()", "B()"),
        ("__device__ int a() { return blockIdx.y; } __device__ int b() { return a(); }", "b()"),
        ("__device__ int a() { return blockIdx.y; }\n#define B() a()", "B()"),
    ],
)
def test_a_second_axis_is_found_through_macros_and_functions(cli, before, row):
    stack = {"x": np.zeros((2, 3, 5), np.float32)}
    assert "grid has 2 axes" in cli.error(kernel(f"out[{row}] = 1;", before), stack)


def test_dynamic_shared_memory_is_found_through_macros_and_functions(cli):
    before = """#define SHARED(name) extern __shared__ float name[]
    __device__ float* a() { SHARED(s); return s; } __device__ float* b() { return a(); }"""
    assert "shared_bytes" in cli.error(kernel("*out = *b();", before), X)


@pytest.mark.parametrize(
    ("links", "count"), [({"size": 5}, 30000), ({"size": 5, "n": 700}, 700), ({"n": 5}, 30000)]
)
def test_the_likeliest_name_is_the_count(cli, links, count):
    patch = kernel("*out = size + n;", more=", int size, int n", links=links, shapes={"out": ["N"]})
    assert cli.plan(patch, X)["outputs"][0]["shape"] == [count]


def test_width_and_height_are_checked_against_the_buffers(cli):
    def picture(**links):
        return kernel("*out = *y;", more=", const float* y, int width, int height", links=links)

    assert "width * height = 400000" in cli.error(picture(y="x", width=4000), X)
    assert "may run past its end" in cli.check(picture(y=[1, 2]), X).stderr
    assert cli.check(picture(y="x"), X).stderr == ""
