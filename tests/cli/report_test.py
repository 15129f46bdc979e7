"""The report's statistics, worked by hand, and the report and the replication from end to end."""

import json
import math
import random
import subprocess
import sys
import unittest
from pathlib import Path

import pandas as pd
from command import TEAMGP, CommandTest, run
from scipy import stats

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
sys.path.insert(0, str(EXAMPLES / "report"))
import study_stats


def script(name: str, *arguments: object) -> "subprocess.CompletedProcess[str]":
    command = [sys.executable, "-B", str(EXAMPLES / name / f"{name}.py"), *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)


class StatisticsTest(unittest.TestCase):
    def test_more_seeds_do_not_narrow_the_interval_of_a_cross_validation(self) -> None:
        for seeds in (1, 10):
            cells = [(0, fold, seed, 3, score) for fold, score in enumerate([1, 2, 3]) for seed in range(seeds)]
            found = study_stats.estimate(pd.DataFrame(cells, columns=[*study_stats.RUN, "folds", "x"]), "x")
            self.assertEqual(found.mean, 2)
            self.assertAlmostEqual(found.margin, 4.302653 * math.sqrt(1 / 3 + 1 / 2), places=5)

    def test_on_a_given_test_set_runs_are_paired_by_seed(self) -> None:
        a, b = [0.5, 0.7, 0.6, 0.9], [0.6, 0.9, 0.6, 0.95]
        cells = [("a", seed, x) for seed, x in enumerate([*a, 0.0])] + [("b", seed, x) for seed, x in enumerate(b)]
        runs = pd.DataFrame(cells[::-1], columns=["label", "seed", "x"]).assign(data="d", repeat=0, fold=0)
        test = study_stats.paired_tests(runs.assign(folds=math.nan), {"d": "x"}, "a").iloc[0]
        self.assertAlmostEqual(test["difference"], 0.0875)
        self.assertAlmostEqual(test["p"], stats.ttest_rel(a, b).pvalue)

    def test_holm(self) -> None:
        adjusted = study_stats.holm([0.04, math.nan, 0.01, 0.03, 0.9])
        self.assertEqual([f"{p:.2f}" for p in adjusted], ["0.09", "nan", "0.04", "0.09", "0.90"])


class ScriptTest(CommandTest):
    def test_the_report_escapes_names_and_shows_failures(self) -> None:
        name = '<script>"$a_{$" ../é'
        methods = [
            {"method": "mlgp", "name": name, "set": {"generations": 5}, "grid": {"groups": [0, 5]}},
            {"method": "committee", "set": {"generations": 5}},
        ]
        plan = {"data": [{"file": "data.csv", "name": name}], "methods": methods, "folds": 3}
        run("study", self.write("plan.json", json.dumps(plan)), "-o", self.folder / "out")
        made = script("report", self.folder / "out")
        self.assertEqual((made.returncode, made.stderr), (0, ""))
        page = (self.folder / "out" / "report.html").read_text(encoding="utf-8")
        self.assertNotIn("<script", page)
        for part in ["&lt;script&gt;", "Failed runs: 3", "Paired tests", "Lambda over time"]:
            self.assertIn(part, page)
        self.assertEqual(len(list((self.folder / "out" / "figures").glob("*.pdf"))), page.count('src="data:'))
        self.assertIn("runs.csv: No such file", script("report", self.folder).stderr)
        self.assertIn("occurs twice", script("report", self.folder / "out", self.folder / "out").stderr)

    def test_the_report_tells_unlike_and_unfinished_studies_apart(self) -> None:
        def study(name: str, runs: int = 3, **keys: object) -> Path:
            plan = {"data": "data.csv", "methods": "mlgp", "folds": 3, "evaluations": 1000, "curves": False} | keys
            self.succeed(
                "study", self.write("plan.json", json.dumps(plan)), "-o", self.folder / name, "--max-runs", runs
            )
            return self.folder / name

        def page(*folders: Path) -> str:
            made = script("report", *folders)
            self.assertEqual(made.returncode, 0, made.stderr)
            return (folders[0] / "report.html").read_text(encoding="utf-8")

        first = study("first")
        self.assertNotIn('class="warning"', page(first, study("more", seeds=[2])))
        unlike = study("unlike", seeds=[2], methods={"method": "mlgp", "set": {"groups": 5}})
        self.assertIn("differ in option_groups for 'mlgp'", script("report", first, unlike).stderr)
        doubtful = page(study("short", 2, evaluations=10), study("other", 2, methods="ctrl-mlgp"))
        for doubt in ["Runs are missing", "budgets differ on: data", "over 110% of the evaluation budget: mlgp"]:
            self.assertIn(doubt, doubtful)

    def test_the_replication_tabulates_what_has_been_run_so_far(self) -> None:
        draw = random.Random(1)
        rows = [[f"{draw.random():.2f}" for _ in range(8)] + [str(i % 2)] for i in range(768)]
        self.write("pima-indians-diabetes.data", "".join(",".join(row) + "\n" for row in rows))
        common = [self.folder, "-o", self.folder / "out", "--teamgp", TEAMGP, "--set", "generations=3", "--sets"]
        made = script("replicate", *common, "pima", "--parts", "mlgp", "committee", "--runs", 9, "pima=2")
        self.assertEqual(made.returncode, 0, made.stderr)
        tables = (self.folder / "out" / "tables.md").read_text(encoding="utf-8")
        self.assertRegex(tables, r"\| Pima \| MLGP \| 0.716 \(0.040\) \| 0\.\d+ \(0\.\d+\) \|.* 2 \| 240 \|")
        self.assertIn("| Bupa | MLGP | 0.675 (0.063) | – |", tables)
        self.assertEqual(len(list((self.folder / "out" / "replication").glob("*.svg"))), 6)
        self.assertIn("in mlgp/pima/mlgp: `generations=3`", tables)
        budget = [*common, "pima", "--parts", "budget", "--runs", 1, "--methods"]
        self.assertEqual(script("replicate", *budget, "oet", "--evaluations", 500).returncode, 0)
        self.assertIn("studies/budget/pima differ", script("replicate", *budget, "sbb").stderr)
        self.assertIn("has neither bupa.data", script("replicate", *common, "bupa").stderr)
