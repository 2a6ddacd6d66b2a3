"""Draws the sweep that `./dev bench --scales ... --save FILE` has written. Needs Matplotlib."""

import json
import sys
from pathlib import Path

import matplotlib.pyplot as plt

LINES = {
    "heddle": ("Heddle", "#c2410c"),
    "torch": ("torch.compile + graph", "#2563eb"),
    "jax": ("jax.jit", "#6b7280"),
}


def main(results: str, picture: str) -> None:
    rows = json.loads(Path(results).read_text())
    names = list(dict.fromkeys(row["workload"] for row in rows))
    figure, panels = plt.subplots(
        1, len(names), figsize=(2.4 * len(names), 3), layout="constrained", squeeze=False
    )
    for name, panel in zip(names, panels[0], strict=True):
        for who, (label, colour) in LINES.items():
            points = sorted(
                (r["scale"], r["median"]) for r in rows if (r["workload"], r["who"]) == (name, who)
            )
            panel.loglog(*zip(*points, strict=True), "o-", color=colour, label=label, markersize=4)
        panel.set(title=name, xlabel="size, as a factor")
        panel.spines[["top", "right"]].set_visible(False)
        panel.grid(alpha=0.25)
    panels[0][0].set_ylabel("microseconds a frame")
    figure.legend(
        *panels[0][0].get_legend_handles_labels(),
        loc="outside upper center",
        ncols=3,
        frameon=False,
    )
    figure.savefig(picture, dpi=110)


if __name__ == "__main__":
    main(*sys.argv[1:])
