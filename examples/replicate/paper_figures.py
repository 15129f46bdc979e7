"""The papers' figures, from measured runs. Each function yields a name, a caption and a figure."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import matplotlib as mpl
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from paper_tables import TABLE_1, TABLE_4, TABLE_5, TITLES, runs_of

Figures = Iterator[tuple[str, str, Figure]]
BLUE, RED = "#0072b2", "#d55e00"
SIZES = range(2, 21)

mpl.rcParams.update({"font.size": 9, "axes.titlesize": 9, "axes.spines.top": False, "axes.spines.right": False})
mpl.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "teamgp", "legend.frameon": False})


def panels(count: int) -> tuple[Figure, Any]:
    figure = Figure(figsize=(4 * count, 2.8), layout="constrained")
    return figure, figure.subplots(1, count, squeeze=False)[0]


def distributions(axes: Any, groups: dict[str, pd.Series], title: str) -> None:
    """A violin around a box, for each set."""
    for x, values in enumerate(groups.values()):
        if values.nunique() > 1:
            axes.violinplot(values, [x], widths=0.8, showextrema=False)["bodies"][0].set(facecolor=BLUE, alpha=0.3)
        axes.boxplot(values, positions=[x], widths=0.14, medianprops={"color": BLUE}, flierprops={"markersize": 2})
        axes.plot(x, values.mean(), "o", color=BLUE, markersize=4)
    axes.set_xticks(range(len(groups)), [f"{TITLES[data]}\nn = {len(values)}" for data, values in groups.items()])
    axes.set_ylabel(title)


def mlgp_figures(runs: pd.DataFrame) -> Figures:
    key = "Dots are measured means, and crosses published ones."
    for number, published, kind in [(1, TABLE_4, "two classes"), (2, TABLE_5, "several classes")]:
        own = {data: runs_of(runs, data, "mlgp") for data, method in published if method == "mlgp"}
        if not (own := {data: rows for data, rows in own.items() if len(rows)}):
            continue
        figure, pair = panels(2)
        for i, (title, column) in enumerate([("ODR", "test_accuracy"), ("ADR", "test_balanced_accuracy")]):
            distributions(pair[i], {data: rows[column] for data, rows in own.items()}, title)
            pair[i].plot([float(published[data, "mlgp"][i].split()[0]) for data in own], "x", color=RED, zorder=3)
        yield f"mlgp-figure-{number}", f"MLGP, Figure {number}: detection rates with {kind}. {key}", figure
        if number == 1:
            figure, (axes,) = panels(1)
            distributions(axes, {data: rows["members"] for data, rows in own.items()}, "Members")
            axes.yaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
            yield "mlgp-figure-3", "MLGP, Figure 3: the size of the best group. Dots are means.", figure


def search_figures(studies: Path, runs: pd.DataFrame, climbs: pd.DataFrame) -> Figures:
    """Figures 1 to 3, which follow the search for a committee on Pima."""
    generations = pd.read_csv(studies / "committee" / "pima" / "committee" / "generations.csv")
    generations = generations[generations["search"] == "committees"]
    by_run = generations.groupby(["repeat", "fold"])
    over = f"{len(runs)} runs"

    figure, pair = panels(2)
    pair[0].step("generation", "lambda", data=next(iter(by_run))[1], where="post", color=BLUE)
    pair[1].plot(generations.groupby("generation")["lambda"].mean(), color=BLUE)
    for axes, title in zip(pair, ["(a) The first run", f"(b) The mean of {over}"]):
        axes.set(title=title, xlabel="Generation", ylabel="Lambda", ylim=(0, None))
    yield "committee-figure-1", "Committees, Figure 1: lambda over time, on Pima.", figure

    figure, pair = panels(2)
    if len(climbs):
        climbed = climbs.groupby("option_fixed_size")["test_accuracy"]
        pair[0].plot(climbed.mean(), "o-", color=BLUE, markersize=3, label=f"Fixed size, {climbed.size().min()} runs")
    pair[0].axhline(runs["test_accuracy"].mean(), color=RED, linestyle="--", label=f"Evolved size, {over}")
    pair[0].set(title="(a) Hill-climbing at each size", ylabel="Held-out accuracy")
    pair[0].legend()
    winners = by_run["team_size"].last().value_counts()
    pair[1].bar(winners.index, winners, color=BLUE)
    pair[1].set(title="(b) The size of the best committee", ylabel="Runs")
    for axes in pair:
        axes.set(xlabel="Committee size", xlim=(1, 21), xticks=SIZES[::2])
    yield "committee-figure-2", "Committees, Figure 2: accuracy and frequency by size, on Pima.", figure

    figure, pair = panels(2)
    titles = {"accuracy": "(a) Validation accuracy of the best so far", "count": "(b) Committees in the generation"}
    for axes, (gauge, title) in zip(pair, titles.items()):
        means = generations.groupby("generation")[[f"{gauge}_{size}" for size in SIZES]].mean()
        mesh = axes.pcolormesh(means.index, SIZES, means.T, shading="nearest", rasterized=True)
        figure.colorbar(mesh, ax=axes)
        axes.set(title=title, xlabel="Generation", ylabel="Committee size", yticks=SIZES[::2])
    key = f"Means of {over}; in (a), of those that have tried the size by then."
    yield "committee-figure-3", f"Committees, Figure 3: each size over time, on Pima. {key}", figure


def committee_figures(studies: Path, runs: pd.DataFrame, climbs: pd.DataFrame) -> Figures:
    own = {data: rows for data in TABLE_1 if len(rows := runs_of(runs, data, "committee"))}
    if "pima" in own:
        yield from search_figures(studies, own["pima"], climbs)
    if own:
        figure, (axes,) = panels(1)
        distributions(axes, {data: rows["members"] for data, rows in own.items()}, "Members")
        axes.yaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        yield "committee-figure-4", "Committees, Figure 4: the size of the best committee. Dots are means.", figure
