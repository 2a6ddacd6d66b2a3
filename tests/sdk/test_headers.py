"""The public headers compile alone and in every promised language, and their layouts are pinned."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from heddle_command import ROOT

HERE = Path(__file__).parent
INCLUDES = [ROOT / "sdk/include", ROOT / "runtime/include"]
PINS = [HERE / "plugin_abi.c", HERE / "host_abi.c"]
C_HEADERS = sorted(header for folder in INCLUDES for header in folder.rglob("*.h"))
CPP_HEADERS = [ROOT / "sdk/include/heddle/plugin.hpp", ROOT / "runtime/include/heddle/heddle.hpp"]


def errors_in(files, standard, compiler=None, includes=INCLUDES):
    compiler = compiler or os.environ.get("CC", "cc")
    if not shutil.which(compiler):
        pytest.skip(f"no {compiler}")
    language = "c++" if "++" in standard else "c"
    strict = ["-Wall", "-Wextra", "-Wpedantic", "-Werror", "-fsyntax-only"]
    line = [compiler, f"-std={standard}", *strict, *(f"-I{each}" for each in includes)]
    done = subprocess.run([*line, f"-x{language}", *files], capture_output=True, text=True)
    return done.stderr if done.returncode else ""


def including(headers, folder):
    files = [folder / f"{i}.c" for i in range(len(headers))]
    for file, header in zip(files, headers, strict=True):
        file.write_text(f'#include "{header}"\n')
    return files


@pytest.mark.parametrize("compiler", [None, "clang"])
@pytest.mark.parametrize("standard", ["c11", "c++17", "c++20"])
def test_each_c_header_stands_alone_and_keeps_its_layout(standard, compiler, tmp_path):
    assert errors_in(PINS + including(C_HEADERS, tmp_path), standard, compiler) == ""


@pytest.mark.parametrize("standard", ["c++17", "c++20"])
def test_the_cpp_layers_compile(standard, tmp_path):
    assert errors_in(including(CPP_HEADERS, tmp_path), standard) == ""


def test_a_moved_field_is_noticed(tmp_path):
    changed = shutil.copytree(INCLUDES[0], tmp_path / "include")
    ports = changed / "heddle/abi/ports.h"
    ports.write_text(ports.read_text().replace("double minimum;", "int added; double minimum;"))
    assert "moved" in errors_in(PINS[:1], "c11", includes=[changed])
