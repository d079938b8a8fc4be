"""Triton kernels are compiled side by side and stay cached. Compiling for a GPU needs none."""

import os
import unittest

from kettle_testing import RIGHT, SMALL, KettleTest

HEADER = """
os.environ["TRITON_INTERPRET"] = "0"
import triton, triton.language as tl
from triton.backends.compiler import GPUTarget
{above}
@triton.jit
def fill(out, size: tl.constexpr):
    tl.store(out + tl.arange(0, size), {value})

def note(cache_hit, **rest):
    if not cache_hit:
        with open("compiled", "a") as log:
            print(os.getpid(), file=log)
        time.sleep(0.3)

triton.knobs.compilation.listener = note
def compile_all():
    for size in {sizes}:
        signature = dict(out="*fp32", size="constexpr")
        source = triton.compiler.ASTSource(fill, signature, dict(size=size))
        kernel = triton.compiler.compile(source, target=GPUTarget("cuda", 90, 32))
        print("0f40A00000" in kernel.asm["ptx"] or "1084227584" in kernel.asm["ptx"], end=" ")
"""


class TritonAhead(KettleTest):
    def compilers(self, *arguments, value="1.0", above="", sizes=(32, 64, 128, 256), expect=0):
        """The process that compiled each kernel."""
        log = self.folder / self.write("compiled", "")
        header = HEADER.format(value=value, above=above, sizes=sizes)
        # Triton 3.9 warns on stderr unless it is told whether to fuse.
        env = {"TRITON_CACHE_DIR": str(self.state / "triton"), "TRITON_DEFAULT_FP_FUSION": "1"}
        self.ran = self.run_python(
            f"compile_all()\n{RIGHT}", *SMALL, *arguments, header=header, env=env, expect=expect
        )
        return log.read_text().split()

    @unittest.skipIf(len(os.sched_getaffinity(0)) < 2, "needs two cores")
    def test_after_an_edit_helpers_share_the_work_and_none_is_done_twice(self):
        self.assertEqual(len(set(self.compilers(value="4.0"))), 1)
        self.assertEqual(self.ran.phase()["stdout"].split(), ["False"] * 4)
        compilers = self.compilers(value="5.0")
        self.assertEqual((len(compilers), len(set(compilers)) > 1), (4, True))
        self.assertEqual(self.ran.phase()["stdout"].split(), ["True"] * 4)
        self.assertGreater(self.ran.result["runs"]["test"]["spent"]["compile_s"], 0.3)

    @unittest.skipIf(len(os.sched_getaffinity(0)) < 2, "needs two cores")
    def test_a_few_kernels_get_helpers_only_after_a_slow_one(self):
        for sizes, processes in ((32, 64), 1), ((32, 64, 128), 2):
            self.compilers(value=f"6.{processes}", sizes=sizes)
            compilers = self.compilers(value=f"7.{processes}", sizes=sizes)
            self.assertEqual(len(set(compilers)), processes)

    def test_a_line_above_a_kernel_compiles_nothing_unless_the_run_is_cold(self):
        self.assertEqual(len(self.compilers(sizes=[32])), 1)
        self.assertEqual(self.compilers(sizes=[32], above="\n# More.\n"), [])
        self.assertEqual(len(self.compilers("--cold", sizes=[32], above="\n# More.\n")), 1)

    def test_only_a_variant_that_is_still_asked_for_can_fail(self):
        self.compilers(value="2.0", sizes=[32, 64])
        refuses_64 = "3.0); tl.static_assert(size < 64"
        self.compilers(value=refuses_64, sizes=[32])
        self.assertEqual(self.ran.phase()["stderr"], "")
        self.compilers(value=refuses_64, sizes=[32, 64], expect=1)
        self.assertIn("kernel.py:10: ", self.ran.result["error"])


if __name__ == "__main__":
    unittest.main()
