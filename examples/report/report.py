#!/usr/bin/python3
"""Makes a self-contained HTML page, and PDF figures, from the results of a study."""

from __future__ import annotations

import argparse
import base64
import io
import itertools
import math
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from html import escape
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure
from study_figures import PALETTE, curves, violins
from study_stats import (
    Estimate,
    StudyError,
    estimate,
    is_complete,
    is_cross_validated,
    paired_tests,
    read_runs,
    read_tables,
)

CURVES = [
    ("best_fitness", "Convergence", "Best fitness", "Heights compare only if the methods share a fitness."),
    ("team_size", "Team size over time", "Members", "The size of the best team so far."),
    ("lambda", "Lambda over time", "Lambda", "Lambda is the mean size of new committees."),
]
READING = """<h2 id="reading">How to read this</h2>
<p>A score is a mean on held-out rows, &plusmn; half its 95% interval. The folds of a cross-validation share training
rows, so they are not independent. Seeds are averaged within each split, and the variance of the mean is taken as
(1/splits + test rows/training rows) times that of the splits (Nadeau and Bengio, 2003). This is an approximation.
With a given test set, the interval covers only the luck of the search, not that of the rows.</p>
<p>Methods share their splits and seeds. Each test is a two-sided t-test on the paired differences, with the same
correction. Holm's adjustment covers all the tests on this page; the intervals are not adjusted. A difference that is
not significant is no evidence that two methods are equal.</p>
<p>A fit may have several searches, such as one for each class. The curves show its first and its last.</p>"""


class Markup(str):
    """Text that is HTML already. All other text is escaped."""


def tag(name: str, *parts: object, attributes: str = "") -> Markup:
    inner = "".join(part if isinstance(part, Markup) else escape(str(part)) for part in parts)
    return Markup(f"<{name}{' ' if attributes else ''}{attributes}>{inner}</{name}>")


def note(words: str, kind: str = "note") -> Markup:
    return tag("p", words, attributes=f'class="{kind}"')


def table(head: Iterable[object], rows: Iterable[Iterable[object]], kind: str = "") -> Markup:
    top = tag("thead", tag("tr", *(tag("th", cell) for cell in head)))
    body = tag("tbody", *(tag("tr", *(tag("td", cell) for cell in row)) for row in rows))
    return tag("div", tag("table", top, body), attributes=f'class="scroll {kind}"')


def number(value: float, sign: str = "") -> str:
    if math.isnan(value):
        return "–"
    return f"{value:{sign}.2e}" if 0 < abs(value) < 1e-4 or abs(value) >= 1e7 else f"{value:{sign}.3f}"


def with_margin(value: Estimate, is_best: bool = False) -> Markup:
    margin = "" if math.isnan(value.margin) else tag("small", f" ± {number(value.margin)}")
    return tag("span", tag("b" if is_best else "span", number(value.mean)), margin)


def title_of(column: str) -> str:
    return column.removeprefix("test_").replace("_", " ").capitalize().replace("Rmse", "RMSE")


def is_cost(column: str) -> bool:
    return column.endswith(("rmse", "loss", "error"))


@dataclass
class Report:
    runs: pd.DataFrame  # Finished ones only.
    failed: pd.DataFrame
    generations: pd.DataFrame
    metrics: dict[str, str]  # For each data set, the column to compare.
    tests: pd.DataFrame
    output: Path

    def figure(self, figure: Figure, name: str, caption: str) -> Markup:
        figure.savefig(self.output / "figures" / f"{name}.pdf", metadata={"CreationDate": None})
        svg = io.BytesIO()
        figure.savefig(svg, format="svg", metadata={"Date": None})
        source = "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()
        image = Markup(f'<img alt="{escape(caption)}" src="{source}">')
        return tag("figure", image, tag("figcaption", f"{caption} (figures/{name}.pdf)"))

    def warnings(self) -> Iterator[Markup]:
        if len(self.failed):
            yield note(
                f"Failed runs: {len(self.failed)}. They are left out, which may flatter their methods.", "warning"
            )
        methods = self.runs["label"].nunique()
        by_data = self.runs.groupby("data", sort=False)
        spent = self.runs["evaluations"] / self.runs["budget"]
        doubts = {
            "Runs are missing, so means may rest on few or different folds and seeds, on": [
                name for name, rows in by_data if not is_complete(rows, methods)
            ],
            "The evaluation budgets differ on": [
                name for name, rows in by_data if rows["budget"].nunique(dropna=False) > 1
            ],
            "Some runs used under 90% of the evaluation budget": list(self.runs["label"][spent < 0.9].unique()),
            "Some runs used over 110% of the evaluation budget": list(self.runs["label"][spent > 1.1].unique()),
        }
        yield from (note(f"{doubt}: {', '.join(names)}.", "warning") for doubt, names in doubts.items() if names)

    def overview(self) -> Iterator[Markup]:
        columns = []
        for name, rows in self.runs.groupby("data", sort=False):
            scores = {label: estimate(own, self.metrics[name]) for label, own in rows.groupby("label")}
            best = (min if is_cost(self.metrics[name]) else max)(score.mean for score in scores.values())
            columns.append({label: with_margin(score, score.mean == best) for label, score in scores.items()})
        yield tag("h2", "Overview")
        yield note("Means on held-out rows, with 95% intervals. Bold marks the best mean, significant or not.")
        heads = [tag("span", name, Markup("<br>"), tag("small", title_of(m))) for name, m in self.metrics.items()]
        lines = ([label, *(column.get(label, "–") for column in columns)] for label in self.runs["label"].unique())
        yield table(["Method", *heads], lines)

    def scores(self, rows: pd.DataFrame, metric: str) -> Markup:
        known = [c for c in rows.dropna(axis=1, how="all") if c.startswith("test_")]
        columns = [c for c in known if c not in ("test_rows", "test_classes_covered")]
        lines = [
            [label, len(own), *(with_margin(estimate(own, column)) for column in columns)]
            + [number(own[metric.replace("test_", "train_", 1)].mean()), f"{own['members'].mean():.1f}"]
            + [f"{own['nodes'].mean():,.0f}", f"{own['evaluations'].mean():,.0f}", f"{own['seconds'].mean():.2f}"]
            for label, own in rows.groupby("label", sort=False)
        ]
        rest = [f"{title_of(metric)} in training", "Members", "Nodes", "Evaluations", "Seconds"]
        return table(["Method", "Runs", *map(title_of, columns), *rest], lines)

    def comparisons(self, name: str) -> Iterator[Markup]:
        tests = self.tests[self.tests["data"] == name].sort_values("p", kind="stable")
        if tests.empty:
            return
        lines = []
        for test in tests.itertuples():
            winner = test.first if (test.difference < 0) == is_cost(self.metrics[name]) else test.second
            doubt = tag("small", "cannot be tested" if math.isnan(test.p) else "not significant")
            verdict = tag("b", winner) if test.p_holm < 0.05 else doubt
            gap = tag("span", number(test.difference, "+"), tag("small", f" ± {number(test.margin)}"))
            chances = ["< 0.001" if p < 0.001 else number(p) for p in (test.p, test.p_holm)]
            lines.append([f"{test.first} − {test.second}", gap, test.units, *chances, verdict])
        head = ["Pair", "Difference", "Splits or seeds", "p", "p (Holm)", "Better at 5%"]
        yield tag("h3", "Paired tests")
        yield table(head, lines[:6])
        if lines[6:]:
            yield tag("details", tag("summary", f"{len(lines) - 6} more pairs"), table(head, lines[6:]))

    def section(self, index: int, name: str) -> Iterator[Markup]:
        rows, metric = self.runs[self.runs["data"] == name], self.metrics[name]
        colours = dict(zip(self.runs["label"].unique(), itertools.cycle(PALETTE)))
        stem = f"{index}-{re.sub('[^A-Za-z0-9]+', '-', name)[:40].strip('-')}"
        first = rows.iloc[0]
        protocol = f"{first['train_rows']:,.0f} training rows and {first['test_rows']:,.0f} given test rows"
        if is_cross_validated(rows):
            protocol = f"{first['train_rows'] + first['test_rows']:,.0f} rows"
            protocol += f", {rows['repeat'].nunique()} × {first['folds']:.0f}-fold cross-validation"
        yield tag("h2", name, attributes=f'id="data-{index}"')
        yield note(f"{protocol}. Seeds: {rows['seed'].nunique()}. Fingerprint: {first['data_fingerprint']}.")
        yield self.scores(rows, metric)
        key = "A dot is a run; the ring and bar are the mean and its 95% interval."
        yield self.figure(violins(rows, {metric: title_of(metric)}, colours), f"{stem}-scores", key)
        yield from self.comparisons(name)
        yield tag("h3", "Team sizes")
        yield self.figure(violins(rows, {"members": "Members", "nodes": "Nodes"}, colours), f"{stem}-sizes", key)
        for column, heading, axis, caption in CURVES:
            if figure := curves(self.generations[self.generations["data"] == name], column, axis, colours):
                yield tag("h3", heading)
                yield self.figure(figure, f"{stem}-{column}", f"Median and quartiles of the runs. {caption}")

    def appendix(self) -> Iterator[Markup]:
        if len(self.failed):
            yield tag("h2", "Failed runs")
            causes = self.failed.fillna({"error": ""}).groupby(["data", "label", "error"], sort=False).size()
            yield table(["Data", "Method", "Cause", "Runs"], ([*key, count] for key, count in causes.items()), "words")
        yield tag("h2", "Options", attributes='id="options"')
        lines = []
        for label, own in self.runs.groupby("label", sort=False):
            used = own.filter(regex="^option_(?!seed$)").dropna(axis=1, how="all")
            values = (f"{c.removeprefix('option_')}={'|'.join(used[c].dropna().unique())}" for c in used)
            lines.append([label, tag("small", ", ".join(values))])
        yield table(["Method", "As resolved"], lines, "words")
        yield Markup(READING)

    def page(self, title: str) -> str:
        places = [(name, f"data-{i}") for i, name in enumerate(self.metrics, 1)]
        places += [("Options", "options"), ("How to read this", "reading")]
        body = [
            tag("h1", title),
            note(f"{len(self.runs):,} runs, by teamgp {', '.join(self.runs['version'].unique())}."),
            tag("nav", *(tag("a", name, attributes=f'href="#{place}"') for name, place in places)),
            *self.warnings(),
            *self.overview(),
            *(part for i, name in enumerate(self.metrics, 1) for part in self.section(i, name)),
            *self.appendix(),
        ]
        style = tag("style", Markup(Path(__file__).with_name("page.css").read_text()))
        meta = Markup('<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">')
        html = tag("html", tag("head", meta, tag("title", title), style), tag("body", *body), attributes='lang="en"')
        return f"<!doctype html>\n{html}\n"


def metric_for(rows: pd.DataFrame, asked: str | None) -> str:
    known = [c.removeprefix("test_") for c in rows.dropna(axis=1, how="all") if re.match("test_(?!rows$)", c)]
    chosen = asked.removeprefix("test_") if asked else "rmse" if "rmse" in known else "balanced_accuracy"
    if chosen not in known:
        raise StudyError(f"the runs on '{rows['data'].iloc[0]}' have no '{chosen}'; they have {', '.join(known)}")
    return f"test_{chosen}"


def write_report(folders: list[Path], output: Path, title: str, metric: str | None, baseline: str | None) -> None:
    everything = read_runs(folders)
    runs, failed = everything[everything["status"] == "ok"], everything[everything["status"] != "ok"]
    if baseline and baseline not in set(runs["label"]):
        raise StudyError(f"the baseline '{baseline}' is not one of {', '.join(runs['label'].unique())}")
    generations = read_tables(folders, "generations.csv", ["search", "generation", "best_fitness"])
    metrics = {name: metric_for(rows, metric) for name, rows in runs.groupby("data", sort=False)}
    tests = paired_tests(runs, metrics, baseline)
    (output / "figures").mkdir(parents=True, exist_ok=True)
    page = Report(runs, failed, generations, metrics, tests, output).page(title)
    (output / "report.html").write_text(page, encoding="utf-8")
    tests.to_csv(output / "tests.csv", index=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", metavar="FOLDER", type=Path, nargs="+", help="a study's results")
    parser.add_argument("-o", "--output", type=Path, help="where to write (default: the first FOLDER)")
    parser.add_argument("--metric", help="what to compare (default: balanced_accuracy, or rmse)")
    parser.add_argument("--baseline", metavar="METHOD", help="test each method against this one, not all pairs")
    parser.add_argument("--title", help="default: the name of the first FOLDER")
    asked = parser.parse_args()
    output = asked.output or asked.folders[0]
    try:
        write_report(
            asked.folders, output, asked.title or asked.folders[0].resolve().name, asked.metric, asked.baseline
        )
    except (StudyError, OSError) as problem:
        sys.exit(f"report: {problem}")
    print(output / "report.html")


if __name__ == "__main__":
    main()
