"""Whatever a submission does, Kettle names it, keeps earlier cases and leaves no process."""

import json
import os
import signal
import unittest

from kettle_testing import (
    NATIVE_RIGHT,
    RIGHT,
    SMALL,
    KettleTest,
    is_running,
    python_kernel,
    wait_until,
)

DAEMON = """
import subprocess
daemon = subprocess.Popen(["sleep", "600"], start_new_session=True)
with open("daemon", "w") as file:
    file.write(str(daemon.pid))
"""


def on_third_case(statement):
    return f"if data[0].numel() == 1025:\n    {statement}\n{RIGHT}"


class Faults(KettleTest):
    def assert_stopped_at_third_case(self, result, words):
        self.assertIn("in the test phase, on case 'size: 1025; seed: 1001'", result["error"])
        self.assertIn(words, result["error"])
        run = result["runs"]["test"]["run"]
        self.assertEqual((run["success"], run["passed"]), (False, False))
        self.assertEqual(run["result"]["test.1.status"], "pass")
        self.assertNotIn("check", run["result"])

    def test_python_faults(self):
        for statement, code, words in [
            ("import ctypes; ctypes.string_at(0)", 1, "SIGSEGV"),
            ("os._exit(0)", 1, "exited with code 0"),
            ("os._exit(112)", 1, "exited with code 112"),
            ("sys.exit(0)", 1, "SystemExit"),
            ("os.killpg(0, 9)", 1, "SIGKILL"),
            ("os.closerange(3, 1000)", 1, "exited"),
            ("a, b, c = data", 1, "kernel.py:11: ValueError: not enough values"),
            ("torch.empty(1 << 60, dtype=torch.uint8)", 1, "allocate memory"),
            ("return 1.0", 1, "AttributeError: 'float' object has no attribute 'shape'"),
            ("time.sleep(600)", 114, "timed out after 3 s"),
        ]:
            with self.subTest(statement):
                run = self.run_python(
                    on_third_case(statement), "--timeout", "3", header=DAEMON, expect=code
                )
                self.assert_stopped_at_third_case(run.result, words)
                self.assertFalse(is_running(self.pid_written_to("daemon")))

    def test_native_faults(self):
        for statement, code, words in [
            ("*(volatile int*)nullptr = 1", 1, "SIGSEGV"),
            ("std::exit(0)", 1, "exited with code 0"),
            ("for (volatile bool on = true; on;) {}", 114, "timed out"),
        ]:
            for start in ([], ["--cold"]):
                with self.subTest(statement, start=start):
                    body = f"if (input.numel() == 1025) {statement};" + NATIVE_RIGHT
                    run = self.run_native(
                        body, *start, "--timeout", "2", header="#include <cstdlib>", expect=code
                    )
                    self.assert_stopped_at_third_case(run.result, words)

    def test_faults_at_import(self):
        for source, words in [
            (python_kernel("return ("), "k.py:5: SyntaxError"),
            (
                python_kernel().replace("custom_kernel", "kernel"),
                "cannot import name 'custom_kernel'",
            ),
            (python_kernel(header="import no_such_module"), "k.py:3: ModuleNotFoundError"),
        ]:
            with self.subTest(words):
                run = self.kettle("benchmark", self.write("k.py", source), *SMALL, expect=1)
                self.assertIn("in the benchmark phase, while loading the submission", run.out)
                self.assertIn(words, run.result["error"])

    def test_a_passing_submission_leaves_no_process_either(self):
        self.run_python(header=DAEMON + "os.fork()")
        self.assertFalse(is_running(self.pid_written_to("daemon")))

    def test_printing_a_verdict_changes_nothing(self):
        body = "print('check: pass'); print('test.0.status: pass', file=sys.stderr)\nreturn data[1]"
        run = self.run_python(body, expect=112)
        self.assertEqual((run.flat()["check"], run.flat()["test.0.status"]), ("fail", "fail"))

    def test_a_gigabyte_of_output_takes_little_memory(self):
        header = "for _ in range(1024): os.write(1, b'\\xff' * 1023 * 1024 + b'x\\n' * 512)"
        self.write("k.py", python_kernel(header=header))
        process = self.start("test", "k.py", "--json", "result.json")
        _, status, usage = os.wait4(process.pid, 0)
        self.assertEqual(status, 0)
        self.assertLess(usage.ru_maxrss, 100_000)
        result = json.loads((self.folder / "result.json").read_text())
        self.assertEqual(result["runs"]["test"]["run"]["stdout"], "[...] 524289 lines omitted")

    def start_hanging(self, *arguments):
        hang = "open('worker', 'w').write(str(os.getpid())); time.sleep(600)"
        self.write("k.py", python_kernel(on_third_case(hang), DAEMON))
        (self.folder / "worker").unlink(missing_ok=True)
        process = self.start("test", "k.py", "--json", "-", *arguments)
        return process, [self.pid_written_to("worker"), self.pid_written_to("daemon")]

    def test_ctrl_c(self):
        for start in ([], ["--cold"]):
            process, pids = self.start_hanging(*start)
            process.send_signal(signal.SIGINT)
            result = json.loads(process.communicate()[0])
            self.assertEqual(process.returncode, 130)
            self.assert_stopped_at_third_case(result, "interrupted")
            self.assertFalse(any(map(is_running, pids)))

    def test_killing_kettle_ends_the_submission(self):
        process, pids = self.start_hanging()
        process.kill()
        wait_until(lambda: not any(map(is_running, pids)))


if __name__ == "__main__":
    unittest.main()
