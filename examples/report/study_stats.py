"""Reads a study's tables, and computes intervals and paired tests that allow for overlapping training sets."""

from __future__ import annotations

import itertools
import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats

FORMAT = 1
RUN = ["repeat", "fold", "seed"]
WORDS = ["data", "method", "setting", "search", "status", "error", "seed", "split_seed", "prepare", "version"]


class StudyError(Exception):
    """The input cannot be reported on. The message names the cause."""


def read_tables(folders: list[Path], name: str, needed: list[str]) -> pd.DataFrame:
    """One table from all the folders, with `label` for method and setting, and the number of its `folder`."""
    tables: list[pd.DataFrame] = []
    for path in (folder / name for folder in folders):
        try:
            words = {c: str for c in pd.read_csv(path, nrows=0).columns if c in WORDS or c.startswith("option_")}
            table = pd.read_csv(path, dtype=words, keep_default_na=False, na_values=[""], low_memory=False)
        except (OSError, ValueError) as problem:
            raise StudyError(f"{path}: {getattr(problem, 'strerror', None) or problem}") from problem
        if lacking := [c for c in ["data", "method", "setting", *RUN, *needed] if c not in table and len(table)]:
            raise StudyError(f"{path} is not a study's table: it has no column '{lacking[0]}'")
        tables.append(table.assign(folder=len(tables)))
    joined = pd.concat([table for table in tables if len(table)] or tables, ignore_index=True)
    if joined.empty:
        return joined.assign(data="", label="")
    return joined.assign(label=joined["method"] + (" " + joined["setting"]).fillna(""))


def read_runs(folders: list[Path]) -> pd.DataFrame:
    runs = read_tables(folders, "runs.csv", ["status", "format", "data_fingerprint", "folds", "split_seed", "prepare"])
    if runs.empty or not (runs["status"] == "ok").any():
        raise StudyError("the study has no finished run")
    if (runs["format"] != FORMAT).any():
        raise StudyError(f"the tables are not all of format {FORMAT}, which this script reads")
    for name, rows in runs.groupby("data"):
        for column in ["data_fingerprint", "folds", "split_seed", "prepare"]:
            if rows[column].nunique(dropna=False) > 1:
                raise StudyError(f"the runs on '{name}' differ in {column}, so they cannot be compared")
        if len(twins := rows[rows.duplicated(["label", *RUN])]):
            raise StudyError(f"a run of '{twins['label'].iloc[0]}' on '{name}' occurs twice")
    for (name, label), own in runs[runs["status"] == "ok"].groupby(["data", "label"]):
        if own["folder"].nunique() == 1:
            continue
        for column in own.filter(regex="^budget$|^option_(?!seed$)"):  # An option may resolve differently by fold.
            if not set.intersection(*(set(map(str, values)) for _, values in own.groupby("folder")[column])):
                raise StudyError(f"the folders differ in {column} for '{label}' on '{name}'; give each its own name")
    return runs


def is_complete(runs: pd.DataFrame, methods: int) -> bool:
    """Whether that many methods each have every fold of every repeat and seed that occurs on one data set."""
    folds = runs["folds"].iloc[0] if is_cross_validated(runs) else 1
    return bool(len(runs) == methods * folds * runs["repeat"].nunique() * runs["seed"].nunique())


def is_cross_validated(runs: pd.DataFrame) -> bool:
    return bool(runs["folds"].notna().all())


@dataclass(frozen=True)
class Estimate:
    mean: float
    error: float  # The standard error; NaN if there is only one unit.
    units: int

    @property
    def margin(self) -> float:
        """Half the width of the 95% interval."""
        return float(stats.t.ppf(0.975, self.units - 1) * self.error)

    @property
    def p_value(self) -> float:
        """Two-sided, against a mean of 0. A difference that never varies has nothing to be tested against."""
        if self.error < 1e-12:
            return 1.0 if abs(self.mean) < 1e-12 else math.nan
        return float(2 * stats.t.sf(abs(self.mean) / self.error, self.units - 1))


def estimate(runs: pd.DataFrame, column: str) -> Estimate:
    """The mean of a column over the runs of one data set.

    In cross-validation the unit is the split, with its seeds averaged. Training sets overlap, so the variance of the
    mean is (1 / splits + test rows / training rows) times that of the splits (Nadeau and Bengio, 2003).
    On a given test set the unit is the seed.
    """
    runs = runs.dropna(subset=[column])
    values, overlap = runs[column], 0.0
    if len(runs) and is_cross_validated(runs):
        values, overlap = runs.groupby(["repeat", "fold"])[column].mean(), 1 / (runs["folds"].iloc[0] - 1)
    error = math.sqrt(values.var() * (1 / len(values) + overlap)) if len(values) > 1 else math.nan
    return Estimate(float(values.mean()), error, len(values))


def holm(p_values: list[float]) -> list[float]:
    """Holm's step-down adjustment. A NaN is no test, and stays NaN."""
    raw = np.array(p_values, dtype=float)
    order = np.argsort(raw)[: np.count_nonzero(~np.isnan(raw))]
    raw[order] = np.minimum(np.maximum.accumulate(raw[order] * np.arange(len(order), 0, -1)), 1)
    return [float(p) for p in raw]


def paired_tests(runs: pd.DataFrame, metrics: dict[str, str], baseline: str | None) -> pd.DataFrame:
    """Each pair of methods on each data set, or each against the baseline, over the runs that both finished."""
    tests = []
    for name, rows in runs.groupby("data", sort=False):
        scores = rows.pivot(index=[*RUN, "folds"], columns="label", values=metrics[name])
        labels = list(rows["label"].unique())
        pairs = [(baseline, other) for other in labels if other != baseline] if baseline in labels else []
        for second, first in pairs if baseline else itertools.combinations(labels, 2):
            gap = estimate((scores[first] - scores[second]).rename("gap").reset_index(), "gap")
            tests.append((name, first, second, gap.mean, gap.margin, gap.units, gap.p_value))
    table = pd.DataFrame(tests, columns=["data", "first", "second", "difference", "margin", "units", "p"])
    return table.assign(p_holm=holm(list(table["p"])))
