"""What the pages hold as they are written, which is all that a reader without script has."""

import html
import json
import os
import random
import re
import shutil
import sys
import unittest
from unittest import mock

from kettle_testing import BUILD, RIGHT, ROOT, SMALL, python_kernel
from written_history import HistoryTest

sys.path.insert(0, str(BUILD / "python"))

import kettle


def text_of(markup):
    return html.unescape(re.sub(r"<[^>]*>", "", markup))


def sections(page):
    return re.findall(r"<section id=.*?</section>", page, re.DOTALL)


def rows(markup):
    found = re.findall(r"<tr[^>]*><td>(.*?)</tr>", markup, re.DOTALL)
    return [[text_of(cell) for cell in re.split("<td[^>]*>", row)] for row in found]


def runs_in(markup):
    return [int(row[0]) for row in rows(markup)]


def marked(markup, style):
    return [int(run) for run in re.findall(rf'class="{style}">\W?<title>run (\d+)', markup)]


def changes(markup):
    return [text_of(line) for _, line in re.findall(r"<(ins|del)>(.*?)</\1>", markup)]


class HistoryPage(HistoryTest):
    def test_real_runs_give_the_same_page_from_log_and_report(self):
        cases = ("--case=size: 10; seed: 1", "--case=size: 1000; seed: 1", "--budget=0.05")
        for body, code in [
            (RIGHT, 0),
            (f"time.sleep(0.02)\n{RIGHT}", 0),
            ("return -data[1][0]", 112),
        ]:
            self.run_python(body, *cases, "--note", f"exit {code}", mode="benchmark", expect=code)
        page = self.page("--board=vectorsum_v2")
        self.run_plain("report", "--board=vectorsum_v2")
        self.assertEqual((self.folder / "report.html").read_text(), page)
        [section] = sections(page)
        self.assertEqual([marked(section, s) for s in ("faster", "s0", "fail")], [[1], [2], [3]])
        self.assertEqual([row[-1] for row in rows(section)], ["exit 112", "exit 0", "exit 0"])
        self.assertEqual(
            re.findall("<figcaption><b>(.*?)</b>", section),
            ["size: 10; seed: 1", "size: 1000; seed: 1"],
        )
        self.assertEqual(changes(section), [f"-    {RIGHT}", "+    return -data[1][0]"])

    def test_the_python_module_writes_it_too(self):
        self.add_run(1e-3)
        page = self.page()
        with mock.patch.dict(os.environ, self.environment, clear=True):
            self.assertEqual(len(kettle.log(html=self.folder / "python.html")), 1)
        self.assertEqual((self.folder / "python.html").read_text(), page)

    def test_scores_that_cannot_be_compared_have_sections_of_their_own(self):
        self.add_run(None)
        self.add_run(1e-3)
        self.add_run(2e-3, cases="others")
        self.add_run(None)
        self.add_run(3e-3, device_kind="cpu")
        self.add_run(4e-3, board="sort_v2", path="/kernels/sort.py")
        self.add_run(None, device_kind="NVIDIA B200")
        self.add_run(5e-3)
        self.assertEqual(
            [runs_in(s) for s in sections(self.page())], [[8, 2, 1], [7], [6], [5], [4, 3]]
        )
        for option in "--board=sort_v2", "--file=/kernels/sort.py":
            self.assertEqual([runs_in(s) for s in sections(self.page(option))], [[6]])
        self.assertIn("No runs of sort", self.page("--board=sort"))

    def test_the_best_so_far_follows_the_historys_own_rule(self):
        self.add_run(5e-3, "first")
        self.add_run(1e-3, "refused", can_be_best=False)
        self.add_run(2e-3, "later found wrong")
        self.add_run(4e-3, "best")
        self.add_run(4e-3, "no better")
        self.add_run(None, "later found wrong", disqualifies=True)
        page = self.page()
        self.assertEqual([marked(page, s) for s in ("faster", "never")], [[1, 4], [2, 3]])
        self.assertEqual(self.run_plain("show", "best", "-o", "-").out, "best")
        self.assertEqual(changes(page), ["-best", "+later found wrong"])
        self.assertRegex(page, r'class="step" d="M[\d. ]+H[\d.]+V[\d.]+H\d+"')
        self.add_run(3e-3, "latest and best")
        self.assertEqual(changes(self.page()), ["-later found wrong", "+latest and best"])

    def test_a_case_keeps_its_trend_in_any_order_and_spelling(self):
        self.add_run(1e-3, case_seconds={"n: 1; m: 2": 1e-5, "n: 3": 1e-4})
        self.add_run(2e-3, case_seconds={"n:3": 3e-4, "m: 2; n: 1": 2e-5})
        self.assertEqual(
            [
                re.findall(r"(\S+) ±", c)
                for c in re.findall("<figcaption>.*?</figcaption>", self.page())
            ],
            [["100", "300"], ["10.0", "20.0"]],
        )

    def test_a_page_grows_with_the_edits_and_not_with_the_files(self):
        chance = random.Random(1)
        files = {
            name: [f"{name} = {chance.random()}" if i % 3 else "}" for i in range(2000)]
            for name in "ab"
        }
        for i in range(200):
            name = "ab"[i % 2]
            for _ in range(2):
                files[name].insert(chance.randrange(2000), f"edit {chance.random()}")
            self.add_run(1e-3, "\n".join(files[name]), path=f"/kernels/{name}.py")
        page = self.page()
        self.assertEqual(page.count(' data-source="'), 200)
        stored = re.search('id="files">(.*?)</script>', page, re.DOTALL)[1]
        self.assertLess(len(stored), 4 * len("\n".join(files["a"])))

    def test_past_each_limit_the_page_says_what_it_left_out(self):
        for score in 2, 1, 3, 4, 5:
            self.add_run(score, str(score), case_seconds={f"n: {n}": 1 for n in range(40)})
        page = self.page("--limit=2")
        self.assertEqual(runs_in(page), [5, 4, 2])
        self.assertIn("Left out: the oldest 3 of 5 runs", page)
        self.assertIn("Left out: the last 8 of 40 cases", page)

        for letter in "abcd":
            self.add_run(9, (letter * 999 + "\n") * 6000)
        page = self.page()
        self.assertLess(len(page), 17 << 20)
        self.assertIn("Left out: the source of 6 runs, since a page holds 16 MiB", page)
        self.assertIn("Left out: all past 100 kB of this diff", page)

        for i in range(52):
            self.add_run(1, cases=str(i))
        page = self.page()
        self.assertEqual(len(sections(page)), 50)
        self.assertIn("Left out: the oldest 3 of 53 sections", page)

    def test_damage_or_a_missing_diff_costs_only_its_part(self):
        for score in 1, 2, -1:
            self.add_run(score, f"scored {score}", time="some day")
        self.assertIn("no `diff` on PATH", self.page(env={"PATH": str(self.folder)}))
        self.database.execute("UPDATE sources SET bytes = 'changed' WHERE rowid = 1")
        self.database.execute("UPDATE results SET json = '{' WHERE run = 2")
        page = self.page()
        self.assertEqual(runs_in(page), [3, 2, 1])
        self.assertIn("the source of 1 run, since the history is damaged", page)
        self.assertNotRegex(page, r"\b(nan|inf)\b")

    def test_a_mistaken_command_writes_nothing(self):
        self.add_run(1)
        database = "data/history.sqlite"
        for arguments, words in [
            (("report",), "RESULTS or --board"),
            (("report", "a.json", "--board=b"), "leave out either"),
            (("report", "run:9"), "no run 9"),
            (("report", "--board=b", "-o", database), "would overwrite"),
            (("log", "--html", database), "would overwrite"),
        ]:
            self.assertIn(words, self.run_plain(*arguments, expect=2).err)
        self.assertFalse((self.folder / "report.html").exists())
        self.assertEqual(runs_in(self.page()), [1])


class SeveralResults(HistoryTest):
    def report(self, *names):
        self.run_plain("report", *names)
        page = (self.folder / "report.html").read_text()
        self.assertNotIn("<script", page)
        titles = [text_of(title) for title in re.findall("</b> (.*)</h1>", page)]
        return titles, [
            rows(table) for table in page.partition("<section id=")[0].split("<h2>")[1:]
        ]

    def save(self, name, score, **fields):
        result = json.loads((ROOT / "tests/released/1/leaderboard.json").read_text())
        result |= {"file": name, "score_s": score, "score_err_s": score and score / 100, **fields}
        if name == "fewer":
            result["runs"]["leaderboard"]["cases"].pop()
        return self.write(f"{name}.json", json.dumps(result))

    def test_only_those_that_can_be_compared_are_ranked_together(self):
        _, [ranking, *others] = self.report(
            self.save("wrong", None, verdict="fail"),
            self.save("slow", 3e-5),
            self.save("risky", 1e-6, verdict="risky"),
            self.save("triton", 1e-6, interpreted=True),
            self.save("fast", 1e-5),
            self.save("close", 1.01e-5),
            self.save("fewer", 1e-6),
            self.save("gpu", 1e-6, device="cuda:0", system={"gpu": "NVIDIA H100"}),
            self.save("sort", 1e-6, board="sort_v2"),
        )
        self.assertEqual(
            [(row[0].isdigit() and row[0], row[1], *row[4:]) for row in ranking],
            [
                ("1", "fast", "1.000", "the best"),
                ("2", "close", "1.010 ± 0.014", "+1.0% (within noise)"),
                ("3", "slow", "3.000 ± 0.042", "+200.0% (slower)"),
                (False, "risky", "", "not ranked"),
                (False, "triton", "", "timed under Triton's interpreter"),
                (False, "wrong", "", "not ranked"),
            ],
        )
        self.assertEqual(
            [[row[1] for row in table] for table in others], [["fewer"], ["gpu"], ["sort"]]
        )

    def test_results_of_one_file_are_told_apart(self):
        timing = ("benchmark", self.write("k.py", python_kernel()), *SMALL, "--budget=0.02")
        self.run_plain(*timing, "--note=unrolled", "--json=a.json")
        self.run_plain(*timing, "--note=tiled")
        self.run_plain(*timing, "--json=c.json")
        titles, [ranking] = self.report("a.json", "run:2", "c.json")
        self.assertEqual(titles, ["k.py · unrolled", "k.py · tiled", "k.py · run 3"])
        self.assertCountEqual([row[1] for row in ranking], titles)

        # Run 1 of another machine's history does not get this one's note.
        titles, _ = self.report(self.save("k.py", 1e-5, run_id=1), "run:3")
        self.assertEqual(titles, ["k.py · run 1", "k.py · run 3"])

    def test_released_results_and_their_copies_are_told_apart(self):
        shutil.copytree(ROOT / "tests/released/1", self.folder, dirs_exist_ok=True)
        shutil.copy(self.folder / "leaderboard.json", self.folder / "copy.json")
        names = ("test", "leaderboard", "compare", "sweep", "copy", "copy")
        titles, [ranking] = self.report(*(f"{name}.json" for name in names))
        self.assertEqual(len(set(titles)), 6, titles)
        self.assertEqual([row[4] for row in ranking], ["1.000"] * 3 + [""] * 3)
        self.assertEqual(self.report("test.json"), (["swept.cpp"], []))


if __name__ == "__main__":
    unittest.main()
