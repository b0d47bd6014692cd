"""Draws the invented clouds of cid-and-cii.md. Every number in them is measured by grammetry.

python docs/scripts/clouds.py docs/images
"""

import sys
from pathlib import Path

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

import grammetry
from grammetry.analyses.style import COLOURS, paper_style, save

GREY = "#555555"
DOTS = {"s": 7, "linewidths": 0}


def cid(cloud, labels="all"):
    """Each group's cID in one cloud."""
    table = grammetry.measure(np.stack([cloud, cloud]), metric="euclidean").cid(labels)
    return table[table["layer"] == 1].set_index("group")["cid"]


def thread(rng, n):
    along = rng.uniform(-1, 1, n)
    return np.c_[0.8 * np.cos(5 * along), 0.8 * np.sin(5 * along), along]


def sheet(rng, n):
    x, y = rng.uniform(-1, 1, (2, n))
    return np.c_[x, y, 0.15 * np.sin(3 * x)]


def ball(rng, n):
    directions = rng.standard_normal((n, 3))
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    return directions * rng.uniform(0, 1, (n, 1)) ** (1 / 3)


def space(figure, *place):
    axes = figure.add_subplot(*place, projection="3d", elev=30, azim=-70)
    axes.set(xticks=[], yticks=[], zticks=[], xlim=(-1, 1), ylim=(-1, 1), zlim=(-1, 1))
    axes.set_box_aspect((1, 1, 1), zoom=1.0)
    return axes


def plane(axes):
    axes.set(xticks=[], yticks=[], xlim=(-1.45, 1.45), ylim=(-1.45, 1.45), aspect="equal")
    axes.spines[:].set(visible=True, color="#bbbbbb")
    return axes


def dimension(rng):
    figure = Figure(figsize=(7.5, 2.9), layout="constrained")
    for place, shape in enumerate((thread, sheet, ball), 1):
        axes, cloud = space(figure, 1, 3, place), shape(rng, 900)
        axes.scatter(*cloud.T, color=GREY, **DOTS)
        axes.set_title(f"A {shape.__name__}: dimension {cid(cloud)['all']:.1f}", size=11)
    return figure


def groups(rng):
    figure = Figure(figsize=(5.6, 2.9), layout="constrained")
    above = thread(rng, 400) * (0.7, 0.7, 0.45) + (0, 0, 0.55)
    cloud = np.r_[above, sheet(rng, 700) - (0, 0, 0.6)]
    labels = np.repeat(["function", "content"], [400, 700])
    axes = space(figure, 1, 1, 1)
    for group, value in cid(cloud, labels)[["function", "content"]].items():
        label = f"{group.capitalize()} words: cID {value:.1f}"
        axes.scatter(*cloud[labels == group].T, color=COLOURS[group], label=label, **DOTS)
    figure.legend(loc="outside right center", markerscale=3, fontsize=11)
    return figure


def neighbours(rng):
    figure = Figure(figsize=(7.5, 5.3), layout="constrained")
    first = rng.uniform(-1, 1, (60, 2))
    turn = np.array([[0.8, 0.6], [-0.6, 0.8]])
    layers = {
        "The cloud has turned": first @ turn,
        "The words were jostled": np.clip(first + rng.normal(0, 0.22, first.shape), -1.4, 1.4),
        "The words were scattered": rng.uniform(-1, 1, first.shape),
    }
    panels = figure.subplots(2, 3)
    for (above, below), (title, later) in zip(panels.T, layers.items(), strict=True):
        geometry = grammetry.measure(np.stack([first, later]), metric="euclidean")
        for axes, cloud in ((above, later), (below, first)):
            pairs = np.stack([cloud, cloud[geometry.neighbour[1]]], axis=1)
            plane(axes).add_collection(LineCollection(pairs, color=GREY, linewidths=0.8))
            axes.scatter(*cloud.T, c=first[:, 0], cmap="viridis", s=22, linewidths=0, zorder=2)
        above.set_title(title, size=11)
        below.set_xlabel(f"cII {geometry.cii('all')['to_first'].iloc[1]:.2f}", size=11)
    panels[0, 0].set_ylabel("At a later layer", size=11)
    panels[1, 0].set_ylabel("The same pairs, at the start", size=11)
    return figure


def repetition(rng):
    figure = Figure(figsize=(5.6, 3.4), layout="constrained")
    different = rng.uniform(-1.2, 1.2, (480, 2))
    angle = rng.uniform(0, np.pi, 16).repeat(30)
    streaks = rng.uniform(-0.1, 0.1, (480, 1)) * np.c_[np.cos(angle), np.sin(angle)]
    clouds = {
        "480 different words": different,
        "16 words, 30 times each": different[:16].repeat(30, axis=0) + streaks,
    }
    for axes, (title, cloud) in zip(figure.subplots(1, 2), clouds.items(), strict=True):
        plane(axes).scatter(*cloud.T, color=GREY, **DOTS)
        axes.set_title(title, size=11)
        axes.set_xlabel(f"cID {cid(cloud)['all']:.1f}", size=11)
    return figure


if __name__ == "__main__":
    for draw in (dimension, groups, neighbours, repetition):
        with paper_style():
            path = Path(sys.argv[1], f"clouds-{draw.__name__}.png")
            save(draw(np.random.default_rng(0)), [path], dpi=130)
