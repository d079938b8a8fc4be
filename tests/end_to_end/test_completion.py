"""Completion, in each real shell."""

import os
import pty
import re
import select
import shutil
import subprocess
import unittest

from kettle_testing import KETTLE, KettleTest, wait_until

# What is typed before Tab, and the line that it becomes.
COMPLETED = {
    "kettle lea": "kettle leaderboard",
    "kettle test k.py --secret": "kettle test k.py --secret-seed",
    "kettle new vectors": "kettle new vectorsum_v2",
    "kettle test --board gray": "kettle test --board grayscale_v2",
    "kettle test --board=gray": "kettle test --board=grayscale_v2",
    "kettle new --lang tr": "kettle new --lang triton",
    "kettle test --cold my_k": "kettle test --cold my_kernel.py",
    "kettle test k.py --json=my_k": "kettle test k.py --json=my_kernel.py",
}

# Each then prints the line and clears it on Ctrl-T.
SHELLS = {
    "bash": (
        ["--norc"],
        """source <(kettle completion bash)
        bind -x '"\\C-t": echo "LINE:$READLINE_LINE:END"; READLINE_LINE='""",
    ),
    "zsh": (
        ["-f"],
        """autoload compinit; compinit -D -u; source <(kettle completion zsh)
        show() { echo "LINE:$BUFFER:END"; BUFFER= }; zle -N show; bindkey -e '^T' show""",
    ),
    "fish": (
        ["--no-config"],
        """kettle completion fish | source
        bind \\t complete; bind \\ct 'echo LINE:(commandline):END; commandline ""'""",
    ),
}


class Completion(KettleTest):
    def offered(self, *words, **options):
        process = self.start("completion", "bash", "--answer", stdin=subprocess.PIPE, **options)
        return process.communicate("".join(f"{word}\n" for word in words))[0].split()

    def test_every_command_and_option_of_the_help_is_offered(self):
        listed = self.kettle("--help", with_json=False).out.partition("ubcommands:")[2]
        commands = re.findall(r"^  ([\w-]+)", listed, re.MULTILINE)
        self.assertGreater(len(commands), 10)
        self.assertEqual(self.offered(""), ["words", *commands])
        for command in commands:
            text = self.kettle(command, "--help", with_json=False).out
            names = re.findall(r"^  (-\S+)", text, re.MULTILINE)
            self.assertLessEqual(set(",".join(names).split(",")), set(self.offered(command, "-")))

    def test_a_checkouts_boards_are_offered(self):
        self.write("problems/set.yaml", "problems:\n- {name: vectorodd, directory: odd}\n")
        boards = ["words", "vectoradd_v2", "vectorodd", "vectorsum_v2"]
        self.assertEqual(self.offered("new", "--problems", "problems", "vec"), boards)
        self.assertEqual(self.offered("boards", "vec", env={"KETTLE_PROBLEMS": "problems"}), boards)
        self.assertIn("vectorsum_v2", self.offered("new", "--problems", "missing", "vec"))

    def test_the_machines_of_the_file_are_offered(self):
        env = {"KETTLE_MACHINES": "machines.yml"}
        self.assertEqual(self.offered("test", "--on", "", env=env), ["words"])
        self.write("machines.yml", "machines: {b200: {command: [a]}, cluster: {command: [b]}}")
        self.assertEqual(self.offered("test", "--on", "", env=env), ["words", "b200", "cluster"])
        self.assertEqual(self.offered("install", "--on=c", env=env), ["words", "--on=cluster"])
        self.write("machines.yml", "machines: [")
        self.assertEqual(self.offered("test", "--on", "", env=env), ["words"])

    def test_only_what_fits_is_offered(self):
        self.assertEqual(self.offered("test", "--device", ""), ["words", "cpu", "cuda"])
        self.assertEqual(self.offered("test", "--timeout", ""), ["words"])
        self.assertEqual(self.offered("compare", "a.py", "b.py", ""), ["files"])
        self.assertEqual(self.offered("tset", ""), ["words"])

    def test_an_old_result_on_the_line_is_left_alone(self):
        self.write("old.json", '{"verdict": "pass"}')
        self.assertEqual(self.offered("test", "--json", "old.json", ""), ["files"])
        self.assertEqual((self.folder / "old.json").read_text(), '{"verdict": "pass"}')

    def assert_completes(self, shell):
        if not shutil.which(shell):
            self.skipTest(f"this needs {shell}")
        flags, set_up = SHELLS[shell]
        self.write("my_kernel.py", "")
        keyboard, terminal = pty.openpty()
        self.addCleanup(os.close, keyboard)
        path = f"{KETTLE.parent}:{os.environ['PATH']}"
        process = subprocess.Popen(
            ["setsid", "--ctty", shell, *flags, "-i"],
            env={"PATH": path, "HOME": str(self.folder), "TERM": "vt100", "COLUMNS": "200"},
            cwd=self.folder,
            **dict.fromkeys(["stdin", "stdout", "stderr"], terminal),
        )
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        os.close(terminal)

        def answer_to(keys, pattern):
            os.write(keyboard, keys.encode())
            shown = []

            def read_more():
                if select.select([keyboard], [], [], 0.1)[0]:
                    shown.append(os.read(keyboard, 4096).decode(errors="replace"))
                return re.search(pattern, "".join(shown))

            return wait_until(read_more, seconds=30)

        self.write("set-up", set_up)
        answer_to("source ./set-up; echo RE''ADY\n", "READY")
        for typed, line in COMPLETED.items():
            self.assertEqual(answer_to(f"{typed}\t\x14", "LINE:(.*):END")[1].strip(), line)

    def test_bash(self):
        self.assert_completes("bash")

    def test_zsh(self):
        self.assert_completes("zsh")

    def test_fish(self):
        self.assert_completes("fish")


if __name__ == "__main__":
    unittest.main()
