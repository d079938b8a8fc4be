"""Faults that can be planted in any board's right answer, by the finding that each must give.

With KETTLE_PROBLEMS set, they are planted on each of that checkout's boards that runs here too.
"""

import collections
import math
import os
import sys
import unittest

from kettle_testing import python_kernel
from python_tasks import FACTORS, PythonTasks

PROBLEMS = os.environ.get("KETTLE_PROBLEMS")
REFERENCE = "from reference import ref_kernel"

NOT_THERE = "this fault has no place in such a result"

KERNEL = f"""
import torch
from reference import ref_kernel


def need(condition):
    if not condition:
        raise ValueError("{NOT_THERE}")


def plant(out, outputs):
    dims = [dim for dim, size in enumerate(out.shape) if size > 1]
    # No value is read on the host, so that a CUDA graph can capture it.
    flat, far = out.view(-1), (out.double().abs().max() + 1).to(out.dtype)
BODY


def custom_kernel(data):
    result = ref_kernel(data)
    outputs = [result] if torch.is_tensor(result) else list(result)
    out = outputs[WHICH]
    planted = plant(out.clone(memory_format=torch.contiguous_format), outputs)
    if not torch.is_tensor(planted):
        return planted
    outputs[WHICH] = planted
    if torch.is_tensor(result):
        return planted
    return outputs if isinstance(result, list) else tuple(outputs)
"""

Fault = collections.namedtuple("Fault", "code body")

FAULTS = {
    "doubled": Fault("scaled", "return out * 2"),
    "rolled": Fault("shifted", "need(len(flat) > 16)\nreturn flat.roll(1).view_as(out)"),
    "flipped": Fault("reversed", "need(dims)\nreturn out.flip(dims[-1])"),
    "transposed": Fault(
        "transposed", "need(len(dims) > 1)\nreturn out.transpose(*dims[-2:]).reshape_as(out)"
    ),
    "shuffled": Fault(
        "wrong-order",
        "need(len(flat) > 16)\n"
        "places = torch.arange(len(flat), dtype=torch.float64, device=out.device)\n"
        "return flat[(places.sin() * 1e6).frac().argsort()].view_as(out)",
    ),
    "exchanged": Fault("wrong-order", "need(len(outputs) > 1)\nreturn tuple(outputs[::-1])"),
    "last slice": Fault(
        "wrong-region",
        "need(len(dims) > 1 and len(flat) > 4 * out.size(dims[0]))\n"
        "out.select(dims[0], -1).add_(far)\nreturn out",
    ),
    "triangle": Fault(
        "wrong-region",
        "need(len(dims) > 1 and out.size(-1) == out.size(-2) > 3)\n"
        "return out + far.expand_as(out).triu(1)",
    ),
    "corner": Fault(
        "wrong-region",
        "need(len(dims) > 1 and min(out.shape[-2:]) > 8)\nout[..., -5:, -5:] += far\nreturn out",
    ),
    "first tile": Fault(
        "tile-boundary",
        "need(dims and out.size(dims[-1]) > 20)\nout.movedim(dims[-1], 0)[16:] += far\nreturn out",
    ),
    "short grid": Fault(
        "unwritten-output",
        "part = torch.empty_like(flat)\n"
        "part[: len(flat) // 2] = flat[: len(flat) // 2]\nreturn part.view_as(out)",
    ),
    "bf16": Fault("rounding", "need(out.is_floating_point())\nreturn out.bfloat16().to(out.dtype)"),
    "one nearly right": Fault(
        "rounding",
        "need(out.is_floating_point() and len(flat) > 16)\n"
        "flat[flat.abs().argmax().view(1)] *= 1.002\nreturn out",
    ),
    "three wrong": Fault(
        "isolated-errors",
        "need(len(flat) > 32)\nfor i in 1, len(flat) // 3, -3: flat[i].add_(far)\nreturn out",
    ),
    "nan": Fault(
        "non-finite", "need(out.is_floating_point())\nflat[-1].fill_(torch.nan)\nreturn out"
    ),
    "extra column": Fault("shape-mismatch", "return torch.stack([out, out], -1)"),
    "nothing": Fault("not-a-tensor", "return None"),
}


def smallest_test(board):
    """As a case line, from what `kettle boards --json` says."""

    def size(case):
        values = [value for name, value in case.items() if name != "seed"]
        numbers = [n for value in values for n in (value if isinstance(value, list) else [value])]
        return math.prod(max(n, 1) for n in numbers if isinstance(n, int))

    return "; ".join(f"{name}: {value}" for name, value in min(board["tests"], key=size).items())


class PlantedFaults:
    """For a `KettleTest`."""

    write_task = PythonTasks.write_task

    def test_on_a_built_in_board(self):
        self.assert_named(self.plant_all(["--board=grayscale_v2"], "size: 48; seed: 1"), 1)

    def test_on_a_task_that_compares_two_outputs(self):
        self.write_task()
        self.assert_named(self.plant_all(["--task=task"], "n: 300; seed: 1"), 1)

    def test_on_a_task_that_tests_properties(self):
        self.write_task(reference=FACTORS)
        self.assert_named(self.plant_all(["--task=task"], "n: 24; seed: 1", outputs=2), 1)

    @unittest.skipUnless(PROBLEMS, "needs a checkout of gpu-mode/reference-kernels")
    def test_on_every_board_of_a_checkout(self):
        right = self.write("right.py", python_kernel("return ref_kernel(data)", REFERENCE))
        found = {}
        for board in self.kettle("boards", "--problems", PROBLEMS).result["boards"]:
            options = ["--problems", PROBLEMS, "--board", board["name"]]
            case = smallest_test(board)
            trial = self.kettle("test", right, *options, "--case", case, "--timeout=5", expect=None)
            if trial.code != 0 or board["engine"] != "native":
                print(f"{board['name']}: {trial.result['error']}", file=sys.stderr)
                continue
            outputs = len(self.kettle("boards", *options).result["boards"][0]["outputs"])
            own = self.plant_all(options, case, min(outputs, 2))
            with self.subTest(board["name"]):
                named = self.assert_named(own, 0)
                print(f"{board['name']}: {named} of {len(own)} named", file=sys.stderr)
            found.update({(board["name"], *key): run for key, run in own.items()})
        missed = [key for key, run in found.items() if run.errors != [FAULTS[key[1]].code]]
        print(f"{len(missed)} of {len(found)} not named: {missed}", file=sys.stderr)
        self.assertLessEqual(len(missed), 0.1 * len(found))

    def plant_all(self, options, case, outputs=1):
        """The faults that fail the board, each with the errors that it got."""
        found = {}
        for name, fault in FAULTS.items():
            for which in range(1 if name in ("exchanged", "nothing") else outputs):
                body = "\n".join(f"    {line}" for line in fault.body.splitlines())
                text = KERNEL.replace("BODY", body).replace("WHICH", str(which))
                file = self.write("planted.py", text)
                run = self.kettle("test", file, *options, "--case", case, expect=None)
                if run.code != 0 and NOT_THERE not in (run.result["error"] or ""):
                    found[name, which] = run
        return found

    def assert_named(self, found, least_share):
        """Any other code but `unexplained` is a wrong one."""
        self.assertGreater(len(found), 3)
        named = 0
        for (name, which), run in found.items():
            with self.subTest(fault=name, output=which):
                self.assertIn(run.errors, ([FAULTS[name].code], ["unexplained"]), run.out)
                if run.errors == [FAULTS[name].code]:
                    named += 1
                    self.assertEqual(run.result["findings"][0].get("output", which), which)
        missed = [key for key, run in found.items() if run.errors == ["unexplained"]]
        self.assertGreaterEqual(named, least_share * len(found), missed)
        return named
