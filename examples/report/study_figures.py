"""The figures of one data set. A method has the same colour in all of them."""

from __future__ import annotations

import math
import textwrap

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from study_stats import RUN, estimate

PALETTE = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6a51a3", "#8c6d31", "#666666"]
WIDTH = 9.0

mpl.rcParams.update(
    {
        "font.size": 9,
        "axes.titlesize": 9,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.edgecolor": "#888888",
        "axes.grid": True,
        "axes.axisbelow": True,
        "grid.color": "#ececec",
        "pdf.fonttype": 42,
        "svg.hashsalt": "teamgp",
        "text.parse_math": False,  # A $ in a name is a $.
    }
)


def violins(runs: pd.DataFrame, columns: dict[str, str], colours: dict[str, str]) -> Figure:
    """A panel for each of `columns`, which maps them to their titles, with a row for each method."""
    labels = list(runs["label"].unique())
    figure = Figure(figsize=(WIDTH, 0.8 + 0.45 * len(labels)), layout="constrained")
    panels = figure.subplots(1, len(columns), sharey=True, squeeze=False)[0]
    for axes, (column, title) in zip(panels, columns.items()):
        for y, label in enumerate(labels):
            rows = runs[(runs["label"] == label) & np.isfinite(runs[column])]
            values = rows[column].to_numpy(dtype=float)
            if len(values) > 2 and np.ptp(values) > 1e-9:
                body = axes.violinplot(values, [y], vert=False, widths=0.85, showextrema=False)["bodies"][0]
                body.set(facecolor=colours[label], alpha=0.25)
            jitter = np.random.default_rng(0).uniform(-0.2, 0.2, len(values))
            axes.plot(values, y + jitter, ".", color=colours[label], markersize=3.5, alpha=0.6)
            mean = estimate(rows, column)
            axes.plot([mean.mean - mean.margin, mean.mean + mean.margin], [y, y], color="#222222", linewidth=1.2)
            axes.plot(mean.mean, y, "o", color="#222222", markerfacecolor="white", markersize=5)
        axes.set_xlabel(title)
        axes.grid(False, axis="y")
        axes.tick_params(axis="y", length=0)
        if column in ("members", "nodes"):
            axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
    panels[0].set_yticks(range(len(labels)), [textwrap.fill(label, 28) for label in labels])
    panels[0].set_ylim(len(labels) - 0.5, -0.5)
    return figure


def curves(generations: pd.DataFrame, column: str, title: str, colours: dict[str, str]) -> Figure | None:
    """Median and quartiles by generation, a panel for each name of a search. Of a method's, the first and last."""
    if generations.empty or column not in generations:
        return None
    searches: dict[str, dict[str, pd.DataFrame]] = {}
    for label, rows in generations[np.isfinite(generations[column])].groupby("label", sort=False):
        for name in rows["search"].unique()[[0, -1]]:
            searches.setdefault(name, {})[label] = rows[rows["search"] == name]
    if not searches:
        return None
    across = 2 if len(searches) in (1, 2, 4) else 3
    down = math.ceil(len(searches) / across)
    figure = Figure(figsize=(WIDTH, 2.3 * down), layout="constrained")
    for i, (name, methods) in enumerate(searches.items()):
        axes = figure.add_subplot(down, across, i + 1)
        for label, rows in methods.items():
            # A run that has ended keeps its last value, or the curve would describe the longer runs only.
            by_run = rows.pivot_table(index="generation", columns=RUN, values=column).ffill()
            low, middle, high = np.nanquantile(by_run.to_numpy(), [0.25, 0.5, 0.75], axis=1)
            axes.fill_between(by_run.index, low, high, color=colours[label], alpha=0.15, linewidth=0)
            entry = textwrap.fill(f" {label}", 36)  # A legend would skip a name that starts with an underscore.
            axes.plot(by_run.index, middle, color=colours[label], marker="o" if len(middle) == 1 else "", label=entry)
        axes.legend(fontsize=8, edgecolor="none", handlelength=1.2, handletextpad=0.3)
        axes.set_title(f"Search “{name}”", loc="left", color="#59636e")
        axes.set(xlabel="Generation", ylabel=title if i % across == 0 else "")
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
    return figure
