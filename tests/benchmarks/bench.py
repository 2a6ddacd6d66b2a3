"""Times Heddle beside its peers, on the same card in the same run, and checks every result."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import timeit
from pathlib import Path

import numpy as np
from peers import PEERS, Result, jax_code_edit
from workloads import WORKLOADS, Array, Workload, knobs

BUILD = Path(os.environ.get("HEDDLE_BUILD_DIR", Path(__file__).parents[2] / "build"))


def run_program(name: str, *arguments: object) -> str:
    command = [str(BUILD / "bin" / name), *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{name} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def write_patch(work: Workload, folder: Path) -> Path:
    for name in work.arrays.keys() - work.starts.keys():
        np.save(folder / f"{name}.npy", work.arrays[name])
    (folder / "patch.json").write_text(json.dumps(work.patch()))
    return folder / "patch.json"


def fetch_starts(work: Workload, device: str) -> None:
    """So that NumPy and the peers start from the same numbers."""
    with tempfile.TemporaryDirectory() as folder:
        patch = Path(folder) / "starts.json"
        patch.write_text(
            json.dumps({"heddle": 1, "blocks": work.starts, "outputs": {n: n for n in work.starts}})
        )
        files = [f"--out={name}={folder}/{name}.npy" for name in work.starts]
        run_program("heddle", "run", patch, "--device", device, *files)
        work.arrays = {name: np.load(f"{folder}/{name}.npy") for name in work.starts}


def run_heddle(work: Workload, device: str) -> Result:
    with tempfile.TemporaryDirectory() as name:
        patch = write_patch(work, Path(name))
        report = json.loads(run_program("bench_frames", device, patch, work.frames, *work.outputs))
        outputs = [np.load(patch.with_name(f"out_{output}.npy")) for output in work.outputs]
    memory = report["profile"]["memory"]["in_use"]
    return Result(report["median"], report["p99"], memory, outputs, report["plan"]["launches"])


def expected_outputs(work: Workload) -> list[Array]:
    arrays = results = list(work.arrays.values())
    for frame in (0, 1) if work.carried else (1,):
        for _ in range(work.steps):
            results = list(work.function(np, *arrays, knobs(frame)))
            arrays = results if work.carried else arrays
    return results


def check(work: Workload, who: str, result: Result, expected: list[Array]) -> None:
    for name, got, wanted in zip(work.outputs, result.outputs, expected, strict=True):
        error = np.linalg.norm((got - wanted).astype(np.float64)) / np.linalg.norm(wanted)
        if not error <= work.tolerance:
            sys.exit(f"{work.name}: {who}'s {name} is off NumPy's by {error:.2g}")


def compare(work: Workload, scale: float, options: argparse.Namespace) -> list[dict[str, object]]:
    if work.starts:
        fetch_starts(work, options.device)
    expected = expected_outputs(work)
    results = {"heddle": run_heddle(work, options.device)}
    results |= {peer: PEERS[peer](work) for peer in options.peers if peer != "hand" or scale == 1}
    best_peer = min(
        (results[peer].median for peer in options.peers if peer != "hand"), default=None
    )
    for who, result in results.items():
        check(work, who, result, expected)
        memory = "" if result.memory is None else f"{result.memory / 2**20:.3f}"
        ratio = f"{best_peer / result.median:.2f}" if who == "heddle" and best_peer else ""
        print(
            f"{work.name:10} {scale:5g} {who:7} {result.median:10.1f} {result.p99:10.1f}"
            f" {memory:>8} {result.launches or '':>8} {ratio:>6}",
            flush=True,
        )
    return [
        {"workload": work.name, "scale": scale, "who": who, "median": result.median}
        for who, result in results.items()
    ]


def show_start() -> None:
    example = Path(__file__).parents[2] / "docs" / "examples" / "fountain.json"
    first_frame = [float(run_program("bench_start", example)) for _ in range(4)]
    listing = timeit.repeat(lambda: run_program("heddle", "blocks"), number=1, repeat=9)
    print(f"{'first frame, with a warm cache':36} {statistics.median(first_frame[1:]):10.2f} ms")
    print(f"{'heddle blocks':36} {statistics.median(listing) * 1e3:10.2f} ms")


def show_edits(options: argparse.Namespace) -> None:
    work = WORKLOADS["chain"](1)
    with tempfile.TemporaryDirectory() as name:
        lines = run_program(
            "bench_edits", options.device, write_patch(work, Path(name))
        ).splitlines()
    if "jax" in options.peers:
        lines.append(f"the same code edit in JAX\t{jax_code_edit(work)}\tms")
    print()
    for what, value, unit in (line.split("\t") for line in lines):
        print(f"{what:36} {float(value):10.2f} {unit}")


def main() -> None:
    parts = [*WORKLOADS, "edits", "start", "capture", "soak"]
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of: {', '.join(parts)}")
    parser.add_argument("--peers", nargs="*", choices=list(PEERS), default=list(PEERS))
    parser.add_argument("--scales", nargs="+", type=float, default=[1], help="sizes, as factors")
    parser.add_argument("--save", type=Path, metavar="FILE", help="the medians, for plot.py")
    parser.add_argument("--device", default="cuda")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"no such part: {', '.join(unknown)}")
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    if options.device != "cpu":
        print(json.loads(run_program("heddle", "devices", "--json"))["devices"][0]["name"])
    print("workload   scale          median us     p99 us      MiB launches  ratio")
    rows = []
    for part in options.parts or parts[:-1]:
        if part == "start":
            show_start()
        if part in ("capture", "soak"):
            print(run_program(f"bench_{part}"), end="")
        if part == "edits":
            show_edits(options)
        for scale in options.scales if part in WORKLOADS else []:
            rows += compare(WORKLOADS[part](scale), scale, options)
            if options.save:
                options.save.write_text(json.dumps(rows))


if __name__ == "__main__":
    main()
