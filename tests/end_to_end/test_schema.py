"""What each command writes, against the published schema with its objects closed."""

import copy
import json
import unittest

from kettle_testing import BUILD, HAS_NVCC, SMALL, KettleTest, native_kernel, python_kernel
from private_packages import make_importable
from timed_kernels import SWEPT, native_sleeping

make_importable("schema", "jsonschema")

from jsonschema import Draft202012Validator, ValidationError  # noqa: E402

PUBLISHED = json.loads((BUILD / "share/kettle/result.schema.json").read_text())

# The published one allows later additions. Here a key that it does not describe is an error.
CLOSED = copy.deepcopy(PUBLISHED)
for definition in CLOSED["$defs"].values():
    if "properties" in definition:
        definition["additionalProperties"] = False

JUDGE = """
import os
with open(int(os.environ["POPCORN_FD"]), "w") as lines:
    print("test-count: 1\\ntest.0.spec: n: 1\\ntest.0.status: pass\\ncheck: pass", file=lines)
"""
TASK = """
files: [{name: submission.py, source: "@SUBMISSION@"}, {name: judge.py, source: judge.py}]
config: {main: judge.py}
tests: [{n: 1}]
benchmarks: [{n: 2}]
"""


class Schema(KettleTest):
    def valid(self, *arguments, **options):
        result = self.kettle(*arguments, **options).result
        Draft202012Validator(CLOSED).validate(result)
        return result

    def test_it_is_a_schema_that_allows_additions_and_refuses_changes(self):
        Draft202012Validator.check_schema(PUBLISHED)
        result = self.valid("test", self.write("k.cpp", native_kernel()), *SMALL)
        published, closed = Draft202012Validator(PUBLISHED), Draft202012Validator(CLOSED)

        def changed(change):
            copied = copy.deepcopy(result)
            change(copied)
            return copied

        for addition in (
            lambda r: r.update(new=1),
            lambda r: r["runs"]["test"]["run"].update(new=1),
        ):
            published.validate(changed(addition))
            self.assertRaises(ValidationError, closed.validate, changed(addition))
        for change in (
            lambda r: r.pop("verdict"),
            lambda r: r.pop("score_s"),
            lambda r: r.update(verdict="fine"),
            lambda r: r.update(command="compare"),
            lambda r: r["runs"]["test"]["run"]["result"].update(check=True),
        ):
            self.assertRaises(ValidationError, published.validate, changed(change))

    def test_the_boards_modes(self):
        file = self.write("k.cpp", native_kernel())
        self.assertTrue(self.valid("benchmark", file, *SMALL)["runs"]["benchmark"]["compilation"])
        self.assertEqual(len(self.valid("leaderboard", file, *SMALL, "--secret-seed=5")["runs"]), 3)

    def test_each_way_to_end_badly(self):
        shifted = python_kernel("return data[0].sort()[0].roll(-3)", board="sort_v2")
        [finding] = self.valid("test", self.write("k.py", shifted), expect=112)["findings"]
        self.assertLessEqual({"case", "other_cases", "replay", "map"}, finding.keys())
        self.valid("test", self.write("k.py", python_kernel("os.abort()")), expect=1)
        self.valid("test", self.write("k.cpp", native_kernel("oops")), expect=1)
        self.valid("test", self.write("k.cpp", native_sleeping(9000)), "--timeout=2", expect=114)
        self.valid("test", "k.cpp", "--case", "size", expect=113)

    def test_each_command_that_ends_before_it_begins(self):
        for command in "test", "benchmark", "leaderboard", "check", "profile", "pack":
            self.valid(command, "missing.cpp", expect=2)
        self.valid("compare", "missing.cpp", "missing.py", expect=2)
        self.valid("sweep", "missing.cpp", "--param=A=1", expect=2)

    def test_check(self):
        result = self.valid("check", self.write("k.cpp", native_kernel()), *SMALL, "--seeds=2")
        self.assertTrue(result["secret_runs"] and result["seeds"]["cases"])
        self.valid("check", "--static", self.write("k.py", python_kernel("# stream")), expect=3)

    def test_pack(self):
        self.valid("pack", self.write("k.cpp", native_kernel()), *SMALL)
        self.write("helper.h", "// stream\n")
        self.write("k.cpp", native_kernel(header='#include "helper.h"'))
        self.assertLessEqual(
            {"file", "line"}, self.valid("pack", "k.cpp", expect=3)["findings"][0].keys()
        )

    def test_compare(self):
        files = [self.write(f"{ms}.cpp", native_sleeping(ms)) for ms in (1, 4)]
        files.append(self.write("wrong.cpp", native_kernel("return output;")))
        variants = self.valid("compare", *files, *SMALL, "--budget=1", expect=112)["variants"]
        self.assertTrue(variants[1]["cases"] and variants[2]["outcome"] == "failed")

    def test_sweep(self):
        file = self.write("k.cpp", SWEPT)
        result = self.valid("sweep", file, "--param=A=0x0,8", *SMALL, "--per-case")
        self.assertEqual([point["params"]["A"] for point in result["points"]], ["0x0", 8])
        self.assertEqual(result["winners"][0]["params"], {"A": "0x0"})

    def test_profile(self):
        self.valid("profile", self.write("k.cpp", native_kernel()), *SMALL)

    @unittest.skipUnless(HAS_NVCC, "needs nvcc")
    def test_the_kernels_of_a_file_that_needs_a_gpu(self):
        kernel = native_kernel(
            "nothing<<<1, 1>>>(); return output;", "__global__ void nothing() {}"
        )
        result = self.valid("profile", self.write("k.cu", kernel), "--sass", expect=4)
        if "cuobjdump" in "".join(result["unchecked"]):
            self.skipTest("needs cuobjdump")
        self.assertIn("sass", result["kernels"][0])

    def test_the_official_engine(self):
        self.write("task/judge.py", JUDGE)
        self.write("task/task.yml", TASK)
        result = self.valid("test", self.write("k.py", "pass\n"), "--task", "task")
        self.assertEqual(result["engine"], "official")
        self.assertIsNone(self.valid("boards", "--task", "task")["boards"][0]["dialect"])

    def test_boards_log_and_doctor(self):
        self.assertTrue(self.valid("boards")["boards"])
        self.run_native()
        self.assertTrue(self.valid("log")["history"])
        self.assertTrue(self.valid("doctor")["servers"])


if __name__ == "__main__":
    unittest.main()
