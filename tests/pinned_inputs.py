"""The built-in boards' inputs, against those that upstream's own generators gave.

Each figure in pinned_inputs.json is `checksum` of one input of a board's first test case, on a
CPU or an H100. It is no hash, since CPUs differ in the last bits of a normal draw. Up to 2.11,
torch draws other float16 values on a CPU.
"""

import importlib.metadata
import json
from pathlib import Path

from kettle_testing import python_kernel

PINNED = json.loads(Path(__file__).with_suffix(".json").read_text())
if importlib.metadata.version("torch").startswith("2.11."):
    PINNED["cpu"] |= PINNED["cpu, torch 2.11"]
SHOWING = """
def checksum(tensor):
    values = tensor.cpu().double().flatten()
    weighted = values * torch.arange(values.numel(), dtype=torch.float64).cos()
    return [str(tensor.dtype), list(tensor.shape), values.mean().item(), weighted.sum().item()]
"""
BODY = """
import json
from reference import ref_kernel
print(json.dumps([checksum(tensor) for tensor in data[:-1]]))
return ref_kernel(data)
"""


class PinnedInputTests:
    def test_each_generator_gives_upstreams_inputs(self):
        boards = PINNED["cuda" if self.uses_gpu else "cpu"]
        self.assertEqual(len(boards), 8)
        for board, pinned in boards.items():
            with self.subTest(board):
                file = self.write("k.py", python_kernel(BODY, SHOWING, board))
                shown = self.kettle("test", file).phase()["stdout"].splitlines()[0]
                for ours, theirs in zip(json.loads(shown), pinned, strict=True):
                    self.assertEqual(ours[:2], theirs[:2])
                    for figure, expected in zip(ours[2:], theirs[2:], strict=True):
                        self.assertAlmostEqual(figure, expected, delta=1e-4 * abs(expected))
