"""Kettle deletes only what it made, and replaces nothing else without a copy."""

import json
import os
import random
import shutil
import signal
import unittest

from kettle_testing import RIGHT, ROOT, SMALL, KettleTest, native_kernel, python_kernel, wait_until

RESULTS = ("--json", "--html", "--benchmark-out")
TASK_FILES = ("task/task.yml", "task/reference.py")
NATIVE_FILES = ("k.cpp", "table.def")
READING = "sys.path.insert(0, '.')\nimport helper\nopen('weights.bin').read()"


class Outputs(KettleTest):
    def setUp(self):
        super().setUp()
        shutil.copytree(ROOT / "tests/released/1", self.folder, dirs_exist_ok=True)
        self.write("k.cpp", native_kernel(header='#include "table.def"\n#define N 1'))
        self.write("table.def", "// A header, by no usual name.\n")
        self.write("K.PY", python_kernel(header=READING + "\nN = 1"))
        self.write("helper.py", "# A module.\n")
        self.write("weights.bin", "Data.\n")

    def run_plain(self, *arguments, **options):
        return self.kettle(*arguments, with_json=False, **options)

    def contents(self):
        return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}

    def another_name_for(self, file, ending, chance):
        """The file itself, by a roundabout path, or by a link that has this ending."""
        link = self.folder / f"link{chance.getrandbits(32)}{ending}"
        way = chance.choice(["itself", "roundabout", "symbolic", "hard"])
        if way == "symbolic":
            link.symlink_to(file)
        elif way == "hard":
            link.hardlink_to(self.folder / file)
        return {"itself": file, "roundabout": f"task/../{file}"}.get(way, link.name)

    def test_no_output_of_any_command_costs_an_input_a_byte(self):
        python_files = ("K.PY", "helper.py", "weights.bin")
        sweep = ("sweep", "--param=N=2", *SMALL)
        chance = random.Random(13)
        for command, inputs, options in [
            (("test", "K.PY", *SMALL), python_files, RESULTS),
            (("benchmark", "k.cpp", *SMALL), NATIVE_FILES, RESULTS),
            (("leaderboard", "swept.cpp", "--task=task"), TASK_FILES, RESULTS),
            (("check", "k.cpp", "--static"), NATIVE_FILES, RESULTS),
            (("profile", "k.cpp", *SMALL), NATIVE_FILES, RESULTS),
            (("profile", "k.cpp", "--ncu"), NATIVE_FILES, ["-o"]),
            (("pack", "k.cpp", "--no-verify"), NATIVE_FILES, [*RESULTS, "-o"]),
            (
                ("compare", "K.PY", "k.cpp", "--budget=0.01", *SMALL),
                ["K.PY", *NATIVE_FILES],
                RESULTS,
            ),
            ((*sweep, "k.cpp"), NATIVE_FILES, [*RESULTS, "--journal", "-o"]),
            ((*sweep, "k.cpp", "--journal=journal.jsonl"), ["journal.jsonl"], RESULTS),
            (("report", "test.json", "sweep.json"), ["test.json", "sweep.json"], ["-o"]),
            (("boards", "--task=task"), TASK_FILES, ["--json"]),
            (("new", "vectorsum_v2", "--lang=cpp"), NATIVE_FILES, ["-o"]),
        ]:
            for file in inputs:
                for option in options:
                    ending = {"pack": ".py", "profile": ".ncu-rep"}.get(command[0], ".cpp")
                    name = self.another_name_for(file, ending if option == "-o" else ".out", chance)
                    before = (self.folder / file).read_bytes()
                    run = self.run_plain(*command, option, name, expect=None)
                    with self.subTest(command=command, option=option, file=file, name=name):
                        if (command[0], option, file) == ("sweep", "-o", "k.cpp"):
                            self.assertIn(before, self.contents().values())
                        else:
                            self.assertEqual((self.folder / file).read_bytes(), before)
                            self.assertEqual(run.code, 2, run.out + run.err)
                    (self.folder / file).write_bytes(before)

    def test_no_two_outputs_share_a_file(self):
        (self.folder / "link").symlink_to("out")
        before = self.contents()
        for arguments in [
            ("test", "k.cpp", "--json=out", "--html=./out"),
            ("test", "k.cpp", "--json=out", "--benchmark-out=link"),
            ("test", "k.cpp", "--json=-", "--html=-"),
            ("pack", "k.cpp", "--json=submission.py"),
            ("sweep", "k.cpp", "--param=N=1", "--journal=out", "--html=out"),
        ]:
            self.assertIn("would both write to", self.run_plain(*arguments, expect=2).err)
        self.assertEqual(self.contents(), before)
        self.run_plain("test", "k.cpp", *SMALL, "--json=/dev/null", "--html=/dev/null")

    def test_a_saved_result_or_journal_is_not_written_over_as_something_else(self):
        before = self.contents()
        self.run_plain("report", "test.json", "-o", "sweep.json", expect=2)
        self.run_plain("test", "k.cpp", "--json=journal.jsonl", expect=2)
        self.run_plain("report", "test.json", "--json", "test.json", expect=2)
        self.assertEqual(self.contents(), before)

    def test_any_other_file_is_kept_as_a_copy_and_kettles_own_are_just_replaced(self):
        options = [f"{option}={self.write(option[2:], 'mine')}" for option in RESULTS]
        for _ in range(2):
            self.run_plain("benchmark", "k.cpp", *SMALL, *options)
        copies = {path.name: path.read_text() for path in self.folder.glob("*.bak*")}
        self.assertEqual(copies, {f"{option[2:]}.bak": "mine" for option in RESULTS})

    def test_a_packed_file_that_was_edited_is_kept_too(self):
        self.run_plain("pack", "k.cpp", "--no-verify")
        edited = (self.folder / "submission.py").read_text().replace("N 1", "N 2")
        self.write("submission.py", edited)
        self.run_plain("pack", "k.cpp", "--no-verify")
        self.assertEqual((self.folder / "submission.py.bak").read_text(), edited)


class Leftovers(KettleTest):
    def test_the_trim_takes_only_builds(self):
        cache = {"KETTLE_CACHE_DIR": str(self.folder), "KETTLE_CACHE_MIB": "0"}
        self.write("builds/my-project/kernel.cu", "mine")
        self.run_native(env=cache)
        self.assertEqual(os.listdir(self.folder / "builds"), ["my-project"])

    def test_old_journals_are_evicted(self):
        cache = {"KETTLE_CACHE_DIR": str(self.folder), "KETTLE_CACHE_MIB": "0"}
        for version in "1", "2":
            self.write("k.py", python_kernel("return 0", header=f"N = {version}"))
            run = self.kettle("sweep", "k.py", "--param=N=3", *SMALL, env=cache, expect=1)
        self.assertEqual(
            list(map(str, self.folder.glob("sweeps/*.jsonl"))), [run.result["journal"]]
        )

    def test_the_next_command_removes_a_killed_runs_folder(self):
        self.write("tmp/kettle-backup/notes", "mine")
        temporary = {"TMPDIR": str(self.folder / "tmp")}
        self.write("k.py", f"import time\nopen('{self.folder}/started', 'w')\ntime.sleep(100)")
        process = self.start(
            "test", "k.py", "--task", ROOT / "examples/softmax", "--cold", env=temporary
        )
        wait_until((self.folder / "started").exists)
        self.run_python(RIGHT, "--static", mode="check", env=temporary)
        self.assertEqual(len(list(self.folder.glob("tmp/kettle-*"))), 2)
        process.kill()
        process.wait()
        self.run_python(RIGHT, "--static", mode="check", env=temporary)
        self.assertEqual(
            [path.name for path in self.folder.glob("tmp/kettle-*")], ["kettle-backup"]
        )


class Failures(KettleTest):
    def saved(self):
        return json.loads((self.folder / "saved.json").read_text())

    def test_no_failure_leaves_the_last_runs_pass(self):
        file = self.write("k.py", python_kernel())
        outputs = ("--json=saved.json", "--html", "page.html")
        for mistake in [
            ("test", file, "--bord=x"),
            ("test", file, "--timeout=-1"),
            ("test",),
            ("tset", file),
            ("compare", file),
            ("test", file, "--benchmark-out=no/such/folder"),
        ]:
            self.kettle("test", file, *SMALL, *outputs, with_json=False)
            run = self.kettle(*mistake, *outputs, with_json=False, expect=2)
            self.assertEqual((self.saved()["verdict"], self.saved()["exit_code"]), ("error", 2))
            self.assertIn(self.saved()["error"], run.err)
            self.assertNotIn('class="pass"', (self.folder / "page.html").read_text())

    def test_nor_does_a_kill(self):
        self.run_python(RIGHT, *SMALL, "--json=saved.json", with_json=False)
        self.write("k.py", python_kernel(header="open('started', 'w')\ntime.sleep(100)"))
        process = self.start("test", "k.py", "--json=saved.json")
        wait_until((self.folder / "started").exists)
        process.send_signal(signal.SIGKILL)
        process.wait()
        self.assertEqual(self.saved()["verdict"], "error")

    def test_output_to_a_full_disk_is_an_error(self):
        test = ("test", self.write("k.py", python_kernel()), *SMALL)
        for arguments in [test, (*test, "--json=-"), ("boards",), ("--help",), ("stop",)]:
            env = {"KETTLE_RUNTIME_DIR": str(self.folder / "run")} if "stop" in arguments else {}
            with open("/dev/full", "w") as full:
                process = self.start(*arguments, stdout=full, env=env)
            self.assertIn("No space left on device", process.communicate()[1], arguments)
            self.assertEqual(process.returncode, 2)
        self.kettle(*test, "--html=/dev/full", expect=2)

    def test_an_unusable_folder_names_its_variable_and_is_no_fault_of_the_file(self):
        in_a_file = str(self.folder / self.write("file", "") / "folder")
        swallowing = (
            "from torch.utils.cpp_extension import load_inline\n"
            "try:\n    load_inline('none', '')\nexcept Exception:\n    pass\nN = 1"
        )
        self.write("k.cpp", native_kernel())
        self.write("k.py", python_kernel(header=swallowing))
        for variable, arguments in [
            ("KETTLE_CACHE_DIR", ("test", "k.cpp")),
            ("KETTLE_CACHE_DIR", ("test", "k.py")),
            ("KETTLE_CACHE_DIR", ("sweep", "k.py", "--param=N=2")),
            ("KETTLE_LOCK_DIR", ("test", "k.cpp")),
            ("TMPDIR", ("compare", "k.cpp", "k.cpp")),
        ]:
            run = self.kettle(*arguments, *SMALL, env={variable: in_a_file}, expect=2)
            self.assertIn(f"Not a directory. Set {variable} to", run.result["error"])

    def test_a_packed_file_reports_an_allocation_that_failed(self):
        for allocation, words in [
            ("call.scratch<char>(1LL << 60)[0] = 1;", "allocate"),
            ("call.allocate<float>({1LL << 40, 1LL << 40}).data<float>()[0] = 1;", "overflows"),
        ]:
            self.write("k.cpp", native_kernel(allocation + "return output;"))
            self.kettle("pack", "k.cpp", "--no-verify")
            run = self.kettle("test", "submission.py", *SMALL, expect=1)
            self.assertIn(words, run.result["error"])


if __name__ == "__main__":
    unittest.main()
