"""What the board's machine would make of a file, as far as its text shows."""

import ast
import re
import runpy
import unittest

from kettle_testing import HAS_NVCC, ROOT, SMALL, KettleTest, native_kernel
from python_tasks import TASK

ENTRY = "def custom_kernel(data): ...\n"
COMPETITION = """
problems:
  - {name: over, directory: task, deadline: "2020-01-02 7:59", gpus: [NVIDIA]}
  - {name: open, directory: task, deadline: "2100-01-01", gpus: [MI300]}
"""


class Static(KettleTest):
    def static(self, text, *arguments, board="sort_v2", name="k.py", **options):
        file = self.write(name, f"#!POPCORN leaderboard {board}\n{text}")
        return self.kettle("check", file, "--static", *arguments, **options)

    def lacks(self, text, *arguments, **options):
        run = self.static(f"{text}\n{ENTRY}", *arguments, expect=None, **options)
        found = [f for f in run.result["findings"] if f["code"] == "missing-dependency"]
        self.assertEqual(run.code, 5 if "missing-dependency" in run.errors else 0, run.out)
        return [(finding["severity"], finding["line"]) for finding in found]

    def write_checkout(self):
        self.write("problems/round.yaml", COMPETITION)
        self.write("problems/task/task.yml", TASK.format(dialect="pmpp2"))
        self.write("problems/task/reference.py", "generate_input = check_implementation = None")
        self.write("problems/task/utils.py", "")
        self.write("problems/task/submission.py", ENTRY)
        return "--problems=problems"


class Parsing(Static):
    def test_what_the_boards_python_cannot_import_is_an_error(self):
        for text, words in [
            ("def custom_kernel(data)\n    pass\n", "k.py:2: SyntaxError"),
            (f"{ENTRY}return 1\n", "k.py:3: SyntaxError"),
            (f"{ENTRY}if 1:\n\tx = 1\n        y = 2\n", "k.py:5: TabError"),
            (f"{ENTRY}x = f'{{1 +}}'\n", "k.py:3: SyntaxError"),
            (f"{ENTRY}x = f'{{1'\n", "k.py:3: SyntaxError"),
            (f"type A = int\n{ENTRY}x = (\n", "k.py:4: SyntaxError"),
            (f"{ENTRY}x = {'(' * 300}{')' * 300}\n", "k.py:3: SyntaxError"),
            ("def my_kernel(data): ...\n", "does not define custom_kernel"),
            (f"class Mine:\n    {ENTRY}", "does not define custom_kernel"),
        ]:
            with self.subTest(text):
                self.assertIn(words, self.static(text, expect=1).result["error"])

    def test_any_way_to_define_it_and_any_syntax_of_3_13_passes(self):
        for text in [
            "custom_kernel = print",
            "from reference import ref_kernel as custom_kernel",
            "def choose():\n    global custom_kernel\n    custom_kernel = print\nchoose()",
            "globals()['custom_kernel'] = print",
            "def custom_kernel[T: (int, list[int]) = int](data: T): ...",
            f"type Pair[T] = tuple[T, T]\n{ENTRY}",
            ENTRY + """x = f"{d["a"]!r:>{w}} {"\\n".join(f"{y=}" for y in z)} {{" "#" """,
            ENTRY + "x = f'{1 +\n 2}'\r\n",
        ]:
            with self.subTest(text):
                self.assertTrue(self.static(text).out.splitlines()[-1].startswith("Proven: "))


class Dependencies(Static):
    def test_what_the_board_will_lack_is_an_error_on_its_line(self):
        self.write("helper.py", "")
        self.write("kernel.cu", "")
        self.write("mine.cuh", "")
        for text, line in [
            ("import einops", 2),
            ("from flash_attn.ops import thing", 2),
            ("import os, cgi", 2),
            ("import importlib\nimportlib.import_module('cupy')", 3),
            ("def used():\n    import tqdm\nalias = used", 3),
            ("try:\n    import einops\nexcept KeyError:\n    pass", 3),
            ("try:\n    import einops\nexcept ImportError:\n    raise SystemExit", 3),
            ("import helper", 2),
            ("from .task import input_t", 2),
            ("SOURCE = open('kernel.cu').read()", 2),
            ("SOURCE = '''#include \"mine.cuh\"\n'''", 2),
            ("SOURCE = '''\n#include <boost/config.hpp>\n'''", 3),
            ("FLAGS = ['-lcublas', '-lopenblas']", 2),
        ]:
            with self.subTest(text):
                self.assertEqual(self.lacks(text), [("error", line)])

    def test_behind_a_guard_it_is_a_note(self):
        for text in [
            "try:\n    import einops\nexcept (ImportError, KeyError):\n    pass",
            "if __name__ == '__main__':\n    import einops",
            "if DEBUG:\n    import einops",
            "def never_called():\n    import einops",
            "def fast():\n    import einops\ntry:\n    fast()\nexcept Exception:\n    pass",
            "run(['pip', 'install', 'einops'])\nimport einops",
            "SOURCE = '''#if 0\n#include <hip/hip_runtime.h>\n#endif'''",
        ]:
            with self.subTest(text):
                self.assertEqual(self.lacks(text), [("note", 3)])

    def test_what_the_board_has_or_the_file_makes_is_no_finding(self):
        self.write("log.txt", "")
        self.write("utils.py", "")
        text = """
import cutlass.cute, cuda.bindings.driver, distutils, helion, tomllib, triton, utils, yaml
SOURCE = '''
#include <bits/stdc++.h>
#include <cublasLt.h>
#include <cublasdx.hpp>
#include <cuda/barrier>
#include <cutlass/gemm/gemm.h>
#include <torch/extension.h>
#include <vector>
#include "made.h"
// #include <boost/any.hpp>
'''
Path("made.h").write_text(HEADER)
open("log.txt", "w")
FLAGS = ["-lineinfo", "-lcuda", "-lcusolver", "-lnvrtc"]"""
        self.assertEqual(self.lacks(text), [])

    def test_of_an_image_that_is_not_known_only_neighbours_are_certain(self):
        self.write("helper.py", "")
        problems = self.write_checkout()
        run = self.static(f"import aiter, imp, os\n{ENTRY}", problems, board="open")
        self.assertRegex(run.result["unchecked"][0], "has aiter.* for its MI300 is not known")
        self.assertEqual(self.lacks("import helper", problems, board="open"), [("error", 2)])

    def test_a_module_that_only_the_board_has_is_not_run(self):
        run = self.run_python(header="import tinygrad_is_not_there", expect=1)
        self.assertIn("No module named", run.result["error"])
        run = self.run_python(
            header="raise ModuleNotFoundError(\"No module named 'helion'\")", expect=4
        )
        self.assertIn("The board has it", run.result["error"])


class Rules(Static):
    def test_a_closed_board_is_shown_and_warned_of(self):
        problems = self.write_checkout()
        self.assertEqual(
            self.static(ENTRY, problems, board="over").severities, {"board-closed": "warning"}
        )
        self.assertEqual(self.static(ENTRY, problems, board="open").severities, {})
        listed = self.kettle("boards", problems)
        self.assertEqual([b["name"] for b in listed.result["boards"] if b["closed"]], ["over"])
        self.assertRegex(listed.out, r"\nover .* closed")

    def test_every_command_warns_of_what_the_server_would_refuse(self):
        clean = self.write("clean.cpp", native_kernel(header="constexpr int N = 1;"))
        banned = self.write("banned.cpp", native_kernel(header="constexpr int N = 1; // upstream"))
        for command in (["test"], ["benchmark"], ["compare", clean], ["sweep", "--param=N=1,2"]):
            with self.subTest(command[0]):
                run = self.kettle(*command, banned, *SMALL)
                self.assertEqual(run.severities, {"banned-word": "warning"})
                self.assertIn("banned.cpp:3: warning: banned-word", run.out)

    def test_an_eval_script_keeps_its_dialect_while_it_means_the_same(self):
        script = "def run(x):\n    return (x, 'a', 1e3)\n"
        self.write("eval.py", script)
        digest = self.digest_of("eval.py")
        for text, is_same in [
            ('# New.\ndef run(\n  x,\n):\n  """Runs."""\n\n  return x, "a", 1000.0\r\n', True),
            (ast.unparse(ast.parse(script)), True),
            (script.replace("'a'", "'a '"), False),
            (script.replace("1e3", "1000"), False),
            (script.replace("(x, 'a', 1e3)", "[x, 'a', 1e3]"), False),
            ("def run(", False),
        ]:
            self.write("eval.py", text)
            self.assertEqual(self.digest_of("eval.py") == digest, is_same, text)

    def digest_of(self, name):
        module = runpy.run_path(str(ROOT / "evaluator/worker/python/syntax_digest.py"))
        return module["digest_of"]((self.folder / name).read_bytes())


class Target(Static):
    def gpu_line(self, name):
        return re.findall(r"!POPCORN gpu (\S+)", (self.folder / name).read_text())

    def test_new_names_a_gpu_of_the_boards(self):
        self.kettle("new", "over", self.write_checkout(), with_json=False)
        self.kettle("new", "sort_v2", with_json=False)
        self.kettle("new", "sort_v2", "--gpu=L4", "--lang=torch", with_json=False)
        named = map(self.gpu_line, ("over.py", "sort_v2.cu", "sort_v2.py"))
        self.assertEqual(list(named), [["NVIDIA"], ["H100"], ["L4"]])
        self.kettle("new", "matmul_v2", "--gpu=T4", with_json=False, expect=2)

    @unittest.skipUnless(HAS_NVCC, "needs nvcc")
    def test_pack_builds_for_the_boards_only_gpu_and_names_it(self):
        only_there = "#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ != 1000\n#error other\n#endif"
        file = self.write("k.cu", native_kernel(header=only_there).partition("\n")[2])
        arguments = ("pack", file, self.write_checkout(), "--no-verify")
        self.assertIn("--gpu NVIDIA", self.kettle(*arguments, "--board=over").out)
        self.assertEqual(self.gpu_line("submission.py"), ["NVIDIA"])
        self.assertIn("AMD", self.kettle(*arguments, "--board=open", expect=3).result["error"])
        self.kettle(*arguments, "--board=sort_v2", expect=1)

    def test_pack_writes_nothing_that_does_not_compile_and_link(self):
        for text, words in [
            (native_kernel("return nothing;"), "k.cpp:6"),
            (native_kernel("missing(); return output;", "void missing();"), "undefined reference"),
            (native_kernel().replace("KETTLE_SUBMISSION", "//"), "has no entry point"),
        ]:
            with self.subTest(words):
                run = self.kettle("pack", self.write("k.cpp", text), "--no-verify", expect=1)
                self.assertIn(words, run.result["error"])
                self.assertFalse((self.folder / "submission.py").exists())


if __name__ == "__main__":
    unittest.main()
