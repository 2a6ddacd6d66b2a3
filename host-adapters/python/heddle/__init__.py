"""Builds and runs Heddle patches, with NumPy, PyTorch, CuPy or JAX arrays in and out."""

from ._native import Error, Status
from .dlpack import View
from .engine import Commit, Diagnostic, Engine, devices
from .kernels import export
from .patch import Patch

__all__ = [
    "Commit",
    "Diagnostic",
    "Engine",
    "Error",
    "Patch",
    "Status",
    "View",
    "devices",
    "export",
]
