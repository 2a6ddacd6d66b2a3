#!/usr/bin/env python3
"""Compiles the kernels in this folder again. It needs a build of Heddle, but no GPU.

kernels/regenerate.py [nvcc] [triton] [numba]
"""

import importlib
import os
import subprocess
import sys
from pathlib import Path

FOLDER = Path(__file__).resolve().parent
# The oldest card that each compiler supports. The driver compiles their PTX for later ones.
ARCHITECTURES = {"nvcc": 75, "triton": 80, "numba": 75}


def compile_cuda() -> None:
    for source in sorted(FOLDER.glob("*.cu")):
        options = ["-ptx", f"-arch=compute_{ARCHITECTURES['nvcc']}", "-o", f"{source.stem}.ptx"]
        nvcc = os.environ.get("CUDACXX", "nvcc")
        subprocess.run([nvcc, *options, source.name], cwd=FOLDER, check=True)


def export(compiler: str) -> None:
    os.environ["TRITON_DISABLE_LINE_INFO"] = "1"  # It would hold this machine's paths.
    sys.path.insert(0, str(FOLDER.parent / "host-adapters" / "python"))
    heddle = importlib.import_module("heddle")
    for each in importlib.import_module(f"{compiler}_kernels").EXPORTS:
        file = FOLDER / f"{each['kernel'].__name__}.ptx"
        heddle.export(**each, file=file, architecture=ARCHITECTURES[compiler], category="kernels")


def main() -> None:
    compilers = sys.argv[1:] or list(ARCHITECTURES)
    if not set(compilers) <= set(ARCHITECTURES):
        sys.exit(__doc__)
    for compiler in compilers:
        if compiler == "nvcc":
            compile_cuda()
        else:
            export(compiler)


if __name__ == "__main__":
    main()
