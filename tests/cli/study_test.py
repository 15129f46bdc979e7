"""teamgp study gives the same results however it is run, and refuses a plan that it does not understand."""

import csv
import json
import os
import shutil
import subprocess
from pathlib import Path

from command import TEAMGP, CommandTest, run, table

MLGP = {"method": "mlgp", "set": {"generations": 100}, "grid": {"groups": [10, 20]}}


def rows_of(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def results(folder: Path) -> tuple[list[dict[str, str]], str]:
    """All of a study's tables but the times."""
    return [row | {"seconds": ""} for row in rows_of(folder / "runs.csv")], (folder / "generations.csv").read_text()


class StudyTest(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.out = self.folder / "out"

    def plan(self, **keys: object) -> Path:
        return self.write("plan.json", json.dumps({"data": ["data.csv"], "methods": [MLGP], "folds": 3} | keys))

    def serial(self, plan: Path) -> tuple[list[dict[str, str]], str]:
        self.succeed("study", plan, "-o", self.folder / "serial", "--threads", 1)
        return results(self.folder / "serial")

    def test_a_class_that_some_folds_lack_keeps_its_weight(self) -> None:
        """Two classes are told apart without error, and the one row of a third can never be predicted."""
        self.write("data.csv", "x,y\n" + "".join(f"{i % 2},{'ab'[i % 2]}\n" for i in range(60)) + "0,rare\n")
        runs, _ = self.serial(self.plan(methods="mlgp", folds=5, evaluations=3000))
        self.assertAlmostEqual(sum(float(row["test_balanced_accuracy"]) for row in runs) / 5, 2 / 3)
        self.assertRegex(self.fit("--cv", 5, "--set", "costs=equal"), "5 folds: .* balanced accuracy 0.6667")

    def test_a_measure_of_classes_is_empty_in_regression(self) -> None:
        self.write("amounts.csv", table(60, labels=()))
        data = ["data.csv", {"file": "amounts.csv", "task": "regression"}]
        runs, _ = self.serial(self.plan(data=data, methods="gp", evaluations=500, measures="log_loss"))
        self.assertEqual([row["test_log_loss"] == "" for row in runs], [False] * 3 + [True] * 3)

    def test_doubtful_data_and_overrun_budgets_are_named(self) -> None:
        self.write("data.csv", table(60) + "0,0,Red,no\n")
        words = run("study", self.plan(methods="mlgp", evaluations=10), "-o", self.out).stderr
        self.assertIn("data: column 'colour' has both 'Red' and 'red'", words)
        self.assertIn("3 runs used over 110%", words)

    def test_two_shards_with_one_killed_give_the_serial_results(self) -> None:
        plan = self.plan(seeds=3)
        command = [TEAMGP, "study", str(plan), "-o", str(self.out), "--threads", "1", "--shard"]
        with subprocess.Popen([*command, "0/2", "-q"], stdout=subprocess.DEVNULL) as other:
            with subprocess.Popen([*command, "1/2"], stderr=subprocess.PIPE, text=True) as killed:
                assert killed.stderr
                self.assertIn("[1/9]", killed.stderr.readline())
                killed.kill()
            restarted = run(*command[1:], "1/2")
        self.assertEqual((other.returncode, restarted.returncode), (0, 0), restarted.stderr)
        self.assertNotIn("/9]", restarted.stderr)
        self.assertEqual(results(self.out), self.serial(plan))
        self.assertEqual(len(results(self.out)[0]), 18)

    def test_two_mpi_ranks_give_the_serial_results(self) -> None:
        if not os.environ.get("TEAMGP_MPIEXEC"):
            self.skipTest("the command was built without MPI")
        plan = self.plan(seeds=2)
        self.folder.chmod(0o777)  # Open MPI refuses root, so root's tests run it as nobody.
        ranks = subprocess.run(
            [os.environ["TEAMGP_MPIEXEC"], "-n", "2", shutil.copy(TEAMGP, self.folder)]
            + ["study", plan, "-o", self.out, "--mpi"],
            user="nobody" if os.geteuid() == 0 else None,
            cwd=self.folder,
            env=os.environ | {"HOME": str(self.folder), "TMPDIR": str(self.folder)},
            capture_output=True,
            text=True,
            timeout=300,
            check=False,
        )
        self.assertEqual(ranks.returncode, 0, ranks.stderr)
        self.assertEqual(ranks.stderr.count("[6/6]"), 2)
        self.assertEqual(ranks.stdout.count("12 of 12 runs are finished"), 1)
        self.assertEqual(results(self.out), self.serial(plan))

    def test_a_run_on_a_test_file_is_the_fit_with_its_seed(self) -> None:
        test = self.write("test.csv", table(50, seed=2))
        plan = self.plan(data={"file": "data.csv", "test": "test.csv"}, methods="mlgp", seeds=[7], evaluations=3e3)
        (row,), _ = self.serial(plan)
        self.fit("--method", "mlgp", "--seed", 7, "--max-evaluations", 3000)
        predicted = self.succeed("predict", self.model, test).split()[1:]
        right = sum(label == truth["label"] for label, truth in zip(predicted, rows_of(test)))
        self.assertEqual(float(row["test_accuracy"]), right / 50)
        self.assertEqual(int(row["nodes"]), json.loads(self.succeed("show", self.model, "--json"))["nodes"])
        self.assertEqual((row["stop_reason"], row["option_groups"]), ("evaluations", "20"))

    def test_failed_runs_fail_the_command_but_not_the_plan_that_mends_them(self) -> None:
        broken = run("study", self.plan(methods=[MLGP | {"grid": {"groups": [0, 10]}}]), "-o", self.out)
        self.assertEqual(broken.returncode, 1)
        self.assertIn("option 'groups' is 0", broken.stderr)
        self.assertEqual([row["status"] for row in results(self.out)[0]], ["failed"] * 3 + ["ok"] * 3)
        self.succeed("study", self.plan(), "-o", self.out)
        self.assertEqual([row["status"] for row in results(self.out)[0]], ["ok"] * 6)

    def test_bad_plans_are_refused_before_anything_is_written(self) -> None:
        plans: list[tuple[int, str, dict[str, object]]] = [
            (2, "the key 'seed' is unknown; the known ones are data,", {"seed": 1}),
            (2, "the key 'data[0].tets' is unknown", {"data": [{"file": "data.csv", "tets": "data.csv"}]}),
            (2, "the key 'methods[0].options' is unknown", {"methods": [{"method": "mlgp", "options": {}}]}),
            (2, "option 'grups' is unknown", {"methods": [MLGP | {"set": {"grups": 1}}]}),
            (2, "'groups' in both set and grid", {"methods": [MLGP | {"set": {"groups": 1}}]}),
            (2, "the method 'mlpg' is unknown", {"methods": ["mlpg"]}),
            (2, "the method 'mlgp' twice", {"methods": ["mlgp", "mlgp"]}),
            (2, "'seeds[1]' must be a whole number, 0 or more, not -1", {"seeds": [1, -1]}),
            (2, "at least one data set", {"data": []}),
            (1, "200 rows, too few for 201 folds", {"folds": 201}),
            (1, "absent.csv: cannot be opened", {"data": ["absent.csv"]}),
        ]
        for status, cause, keys in plans:
            self.refuse(status, cause, "study", self.plan(**keys), "-o", self.out)
        self.refuse(2, '"folds" is given twice', "study", self.write("a.json", '{"folds":2,"folds":3}'), "-o", self.out)
        self.refuse(1, "line 2", "study", self.write("b.json", '{"folds": 2,\n}'), "-o", self.out)
        self.refuse(2, "must be I/N", "study", self.plan(), "-o", self.out, "--shard", "3/2")
        self.assertFalse(self.out.exists())
