"""Turns the laps that race.py wrote with --json into a Markdown table, and draws the chart."""

from __future__ import annotations

import argparse
import json
import os
import subprocess
from pathlib import Path
from statistics import geometric_mean

import matplotlib.pyplot as plt

import floors

PEER_NAMES = {
    "tf1": "TensorFlow 1.14",
    "tf2": "TensorFlow",
    "tf2-onednn": "TensorFlow, oneDNN",
    "tf2-xla": "TensorFlow, XLA",
    "jax": "JAX",
    "torch": "PyTorch",
    "torch-compile": "PyTorch, compiled",
}


def best_laps(path: Path, metric: str) -> dict[str, dict[str, float]]:
    """Returns the least figure for each workload and engine."""
    best: dict[str, dict[str, float]] = {}
    for lap in map(json.loads, path.read_text().splitlines()):
        figures = best.setdefault(lap["workload"], {})
        figures[lap["engine"]] = min(lap[metric], figures.get(lap["engine"], lap[metric]))
    return best


def lead_of(figures: dict[str, float]) -> tuple[float, str]:
    """Returns graphmill's lead over the best peer, and that peer."""
    peer = min((engine for engine in figures if engine != "graphmill"), key=figures.__getitem__)
    return figures[peer] / figures["graphmill"], peer


def duration(seconds: float) -> str:
    return f"{seconds * 1e6:.3g} µs" if seconds < 1e-3 else f"{seconds * 1e3:.3g} ms"


def print_table(steps: dict[str, dict[str, float]], limits: dict[str, float]) -> None:
    cores = len(os.sched_getaffinity(0))
    print(f"{cores} cores, each {limits['flops'] / 1e9:.0f} GFLOP/s and {limits['bytes'] / 1e9:.0f} GB/s\n")
    print("| Workload | graphmill | Fastest peer | Its time | Lead | Floor | Time over floor |\n" + "|---" * 7 + "|")
    for workload, figures in steps.items():
        lead, peer = lead_of(figures)
        ours = figures["graphmill"]
        floor = max(floors.flops(workload) / limits["flops"], floors.moved_bytes(workload) / limits["bytes"]) / cores
        cells = [f"`{workload}`", duration(ours), PEER_NAMES[peer], duration(figures[peer]), f"{lead:.2f}x"]
        print("|", " | ".join([*cells, duration(floor), f"{ours / floor:.2f}x"]), "|")


def draw(steps: dict[str, dict[str, float]], path: Path) -> None:
    rows = sorted((*lead_of(figures), workload) for workload, figures in steps.items())
    leads = [lead for lead, _, _ in rows]
    _, axes = plt.subplots(figsize=(7.5, 4.2), layout="constrained")
    bars = axes.barh([workload for *_, workload in rows], [lead - 1 for lead in leads], left=1, color="#2a6f97")
    axes.bar_label(bars, [f"{lead:.1f}x  {PEER_NAMES[peer]}" for lead, peer, _ in rows], padding=4, fontsize=8)
    axes.set_xscale("log")
    axes.set_xticks([1, 2, 3, 5, 10, 20], ["1x", "2x", "3x", "5x", "10x", "20x"])
    axes.minorticks_off()
    axes.set_xlim(min(1, *leads), 2.2 * max(leads))
    axes.set_title(f"Speed of a step over the fastest peer: {geometric_mean(leads):.1f}x in the geometric mean")
    axes.spines[["top", "right"]].set_visible(False)
    plt.savefig(path, dpi=110, metadata={"Software": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("laps", type=Path)
    parser.add_argument("limits", type=Path, help="the limits_benchmark program")
    parser.add_argument("chart", type=Path)
    args = parser.parse_args()
    steps = best_laps(args.laps, "step")
    print_table(steps, json.loads(subprocess.run([args.limits], capture_output=True, check=True).stdout))
    print()
    for metric in ("step", "first", "memory"):
        leads = [lead_of(figures)[0] for figures in best_laps(args.laps, metric).values()]
        print(f"{metric}: {geometric_mean(leads):.2f}x in the geometric mean, and at least {min(leads):.2f}x")
    draw(steps, args.chart)


if __name__ == "__main__":
    main()
