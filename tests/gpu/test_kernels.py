import shutil
import subprocess
import sys
import unittest

from kettle_testing import ROOT, KettleTest, main_on_gpu


def around(*tiles):
    return [1, 77, *(tile + step for tile in tiles for step in (-1, 0, 1))]


def sizes(values, rest=""):
    return [f"size: {size}; {rest}seed: {size % 1000}" for size in values]


def convolution(size, taps, channels, batch=1):
    return f"size: {size}; kernelsize: {taps}; channels: {channels}; batch: {batch}; seed: 1"


# Size 1, an odd size, and one either side of each tile size in the board's files.
EDGES = {
    "vectorsum_v2": sizes(around(4, 1024, 4096, 6144, 8192, 6144 * 512, 1024 * 4096)),
    "prefixsum_v2": sizes(around(4, 1024, 2048, 8192, 8192 * 128, (1 << 20) + 8192, 8192 * 256)),
    # The sides whose squares lie around the tile sizes.
    "vectoradd_v2": sizes([*around(3, 64, 128), 90, 91]),
    "grayscale_v2": sizes([*around(2, 64), 45, 46]),
    "histogram_v2": [
        *sizes(around(16, 8192, 1 << 16, 2 << 20, 10 << 20), "contention: 90; "),
        # Whole tiles of one value fill the 16-bit counters the most.
        *(f"size: {20 << 20}; contention: 100; seed: {seed}" for seed in range(8)),
    ],
    # A large seed leaves few distinct values, and so takes the counting path.
    "sort_v2": [
        f"size: {size}; seed: {seed}"
        for size in around(4, 4096, 8192, 24486, 32768, 65536)
        for seed in (1, 1 << 21, 1 << 40)
    ],
    "matmul_v2": [f"m: {n}; n: {n}; k: 64; seed: 1" for n in (8, 120, 128, 136)],
    "conv2d_v2": [
        convolution(1, 1, 1),
        *(convolution(width + 2, 3, 5, batch=3) for width in (24, 25, 26)),
        *(convolution(40, taps, 2) for taps in (15, 16, 17, 31, 32, 33)),
        # By FFT: tiles of 33 × 32 outputs, 56 to a pass, and regions of 57 × 228.
        *(convolution(size, 32, 3) for size in (32, 64, 68, 88, 92, 256, 260)),
        convolution(48, 16, 129, batch=2),
        *(convolution(9, 2, channels) for channels in (63, 65, 127, 128, 129)),
    ],
}


class Edges(KettleTest):
    uses_gpu = True

    def test_every_kernel_is_right_around_its_tile_sizes(self):
        for board, cases in EDGES.items():
            folder = ROOT / "submissions" / board
            for file in sorted([*folder.glob("*.cu"), *folder.glob("*.py")]):
                if file.stem not in ("wrong_shape", "tree_atomic_inline", "starter_torch"):
                    with self.subTest(f"{board}/{file.name}"):
                        self.kettle("test", file, *(f"--case={case}" for case in cases))

    def test_the_tuned_product_is_right_at_size_one_and_odd_sizes(self):
        cases = [f"--case=m: {n}; n: {n + 2}; k: {n}; seed: 1" for n in (1, 77, 127, 129)]
        self.kettle("test", ROOT / "submissions/matmul_v2/tuned.cu", *cases)


class Packed(KettleTest):
    uses_gpu = True

    def setUp(self):
        super().setUp()
        for board in EDGES:
            source = ROOT / "submissions" / board / "tuned.cu"
            self.kettle("pack", source, "--no-verify", "-o", f"{board}.py")

    def run_unusual_inputs(self, *tool, **variables):
        command = [*tool, sys.executable, ROOT / "tests/gpu/unusual_inputs.py", self.folder]
        environment = {**self.environment, **variables}
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stdout[-3000:] + done.stderr[-3000:])
        self.assertIn("all right", done.stdout)
        return done.stdout

    def test_each_computes_its_function_on_any_data(self):
        self.run_unusual_inputs()

    @unittest.skipUnless(shutil.which("compute-sanitizer"), "needs compute-sanitizer")
    def test_each_is_clean_under_memcheck_and_racecheck(self):
        sanitizer = [
            "compute-sanitizer",
            "--error-exitcode=9",
            "--kernel-name-exclude=kns=at6native",
        ]
        output = self.run_unusual_inputs(*sanitizer, PYTORCH_NO_CUDA_MEMORY_CACHING="1")
        self.assertIn("ERROR SUMMARY: 0 errors", output)
        output = self.run_unusual_inputs(*sanitizer, "--tool=racecheck")
        self.assertIn("0 errors, 0 warnings", output)


if __name__ == "__main__":
    main_on_gpu()
