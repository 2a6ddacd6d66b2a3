"""Finds the runtime's shared library."""

import ctypes
import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

NAMES = ["heddle.dll", "libheddle.dll"] if os.name == "nt" else ["libheddle.so.1"]


def _files_under(prefix: Path) -> Iterator[Path]:
    folders = [prefix, *(prefix / name for name in ("lib", "lib64", "bin"))]
    folders += sorted(prefix.glob("lib/*-linux-gnu"))
    return (folder / name for folder in folders for name in NAMES if (folder / name).is_file())


def _prefixes() -> Iterator[Path]:
    yield Path(__file__).resolve().parent.parent.parent.parent / "build"  # in a checkout
    yield Path(sys.prefix)
    if command := shutil.which("heddle"):
        yield Path(command).resolve().parent.parent


def open_library() -> ctypes.CDLL:
    if chosen := os.environ.get("HEDDLE_LIBRARY"):
        path = Path(chosen).resolve()
        file = path if path.is_file() else next(_files_under(path), None)
        if file is None:
            raise OSError(f"HEDDLE_LIBRARY is {chosen}, but there is no {NAMES[0]} there")
        return ctypes.CDLL(str(file))
    for prefix in _prefixes():
        for file in _files_under(prefix):
            return ctypes.CDLL(str(file))
    try:
        return ctypes.CDLL(NAMES[0])
    except OSError as error:
        raise OSError(
            f"cannot load Heddle's runtime ({error}). Put the heddle command on PATH, or set "
            "HEDDLE_LIBRARY to the folder where Heddle is installed or built"
        ) from None
