import signal
import subprocess
import unittest

from kettle_testing import (
    HAS_NVCC,
    NATIVE_RIGHT,
    ROOT,
    SMALL,
    KettleTest,
    native_kernel,
    slow,
    torch_has_cuda,
    wait_until,
)

HEADER_FOLDER = ROOT / "evaluator/include"
AWKWARD = 'it\'s "a" $dir `é`/my kernel'
PRINT_LIBRARIES = """
dl_iterate_phdr([](dl_phdr_info* it, size_t, void*) { std::puts(it->dlpi_name); return 0; }, 0);
"""
PLAIN_C = """
#include <kettle/submission.h>
static int32_t run(KettleCall* call) {
  const KettleTensor* input = &call->arguments[0]->tensor;
  const KettleTensor* result = call->allocate(call, (KettleDType){KETTLE_FLOAT, 64, 1}, 0, 0);
  double total = 0;
  for (int64_t i = 0; i < input->shape[0]; ++i) total += ((float*)input->data)[i];
  *(double*)result->data = total;
  return call->return_tensor(call, result);
}
const KettleSubmission NAME = {sizeof(KettleSubmission), VERSION, KETTLE_CPU, run};
"""


def compilation(run):
    return run.result["runs"]["test"]["compilation"]


class Abi(KettleTest):
    def prebuild(self, name="kettle_submission", version="1"):
        self.write("k.c", PLAIN_C.replace("NAME", name).replace("VERSION", version))
        command = ["cc", "-std=c99", "-Wall", "-Werror", "-shared", "-fPIC", f"-I{HEADER_FOLDER}"]
        subprocess.run([*command, "k.c", "-o", "k.so"], cwd=self.folder, check=True)
        return "k.so", "--board", "vectorsum_v2"

    def test_a_library_in_plain_c_runs(self):
        self.assertEqual(self.kettle("test", *self.prebuild()).flat()["check"], "pass")

    def test_a_library_that_cannot_be_used_says_why(self):
        self.assertIn(
            "ABI version 2", self.kettle("test", *self.prebuild(version="2"), expect=1).out
        )
        self.assertIn("no entry point", self.kettle("test", *self.prebuild(name="x"), expect=1).out)
        self.write("k.so", "text")
        self.assertIn(
            "cannot load", self.kettle("test", "k.so", "--board", "sort_v2", expect=1).out
        )

    def test_scratch_is_zeroed_once_and_persists(self):
        count = 'std::printf("%d %d,", ++*call.scratch<int>(1), *call.scratch<int>(9, 1));'
        self.assertEqual(
            self.run_native(count + NATIVE_RIGHT).phase()["stdout"], "1 0,2 0,3 0,4 0,5 0,"
        )

    def test_mistakes_in_a_call_are_named(self):
        overrun = (
            "auto raw = output.raw(); int64_t n = 9; raw.shape = &n; return kettle::Tensor(raw);"
        )
        for body, words in [
            ('throw kettle::Error("my reason");', "custom_kernel failed: my reason"),
            ("throw 7;", "not a std::exception"),
            ("return call.tensor(2);", "fewer arguments"),
            ("input.data<double>(); return output;", "not the tensor's dtype"),
            ("return input.view({});", "another number of elements"),
            ("return call.allocate<float>({-1});", "negative dimension"),
            (overrun, "runs past the end of its buffer"),
        ]:
            with self.subTest(body):
                self.assertIn(words, self.run_native(body, expect=1).result["error"])

    def test_a_list_is_no_tensor(self):
        source = native_kernel("call.return_list(input, output);")
        self.write("k.cpp", source.replace("kettle::Tensor custom", "void custom"))
        self.assertIn("'tuple' object has no attribute", self.kettle("test", "k.cpp", expect=1).out)

    def test_the_native_host_loads_torchs_gpu_kernels_and_no_python(self):
        mapped = self.run_native(PRINT_LIBRARIES + NATIVE_RIGHT, *SMALL, header="#include <link.h>")
        self.assertEqual("libtorch_cuda" in mapped.phase()["stdout"], torch_has_cuda())
        self.assertNotRegex(mapped.phase()["stdout"], "libpython|libtorch_python")

    def test_the_header_lacks_the_word_that_the_server_refuses(self):
        for file in [HEADER_FOLDER / "kettle/submission.h", *ROOT.glob("submissions/*/*.*")]:
            self.assertNotIn("stream", file.read_text().lower(), file)


class Building(KettleTest):
    def test_errors_name_the_users_file_and_line(self):
        for suffix, place in [(".cpp", ".cpp:6:"), *([(".cu", ".cu(6)")] if HAS_NVCC else [])]:
            file = self.write(AWKWARD + suffix, native_kernel("return oops;"))
            run = self.kettle("test", file, expect=1)
            self.assertIn(AWKWARD + place, run.result["error"])
            self.assertFalse(compilation(run)["success"])
            self.assertIsNone(run.phase())

    def test_a_missing_entry_point_or_function_is_a_build_error(self):
        self.write("k.cpp", native_kernel().replace("KETTLE_SUBMISSION", "// "))
        self.assertIn("has no entry point", self.kettle("test", "k.cpp", expect=1).result["error"])
        run = self.run_native("missing(); return output;", header="void missing();", expect=1)
        self.assertIn("undefined reference", run.result["error"])

    def test_files_work_however_they_were_saved(self):
        source = native_kernel(header='// größe ⚡\n#include "../tile.h"\n\tint tile = TILE;')
        self.write("tile.h", "#define TILE 4")
        for suffix, code in [(".cpp", 0), *([(".cu", 4)] if HAS_NVCC else [])]:
            file = self.write(AWKWARD + suffix, "\ufeff" + source.replace("\n", "\r\n"))
            self.assertEqual(self.kettle("test", file, expect=code).result["board"], "vectorsum_v2")

    def test_build_lines_give_flags_headers_and_libraries(self):
        self.write("src/my libs/one.h", "int one();")
        self.write("one.cpp", "int one() { return 1; }")
        command = ["c++", "-shared", "-fPIC", "one.cpp", "-o", "src/my libs/libone.so"]
        subprocess.run(command, cwd=self.folder, check=True)
        header = '// kettle: c++ -DTWO=2 -I "my libs" -L"my libs" -lone\n#include <one.h>'
        self.write(
            "src/k.cpp", native_kernel('std::printf("%d", one() + TWO);' + NATIVE_RIGHT, header)
        )
        self.assertEqual(self.kettle("test", "src/k.cpp", *SMALL).phase()["stdout"], "3")

    def test_without_nvcc_it_says_what_to_install(self):
        self.write("k.cu", native_kernel())
        run = self.kettle("test", "k.cu", env={"CUDA_HOME": str(self.folder)}, expect=4)
        self.assertIn("Install the CUDA Toolkit", run.out)

    @unittest.skipUnless(HAS_NVCC, "needs nvcc")
    @slow
    def test_every_cuda_starter_compiles_and_is_not_run(self):
        starters = sorted(ROOT.glob("submissions/*/starter.cu"))
        self.assertEqual(len(starters), 8)
        for starter in starters:
            with self.subTest(starter.parent.name):
                run = self.kettle("leaderboard", starter, expect=4)
                self.assertEqual(run.result["verdict"], "not-run")
                self.assertEqual(run.result["board"], starter.parent.name)
                self.assertEqual(compilation(run)["stderr"], "")

    @unittest.skipUnless(HAS_NVCC, "needs nvcc")
    def test_all_that_nvcc_includes_unasked_is_there(self):
        body = 'std::printf("%f", std::riemann_zeta(std::max(2, 3))); return output;'
        run = self.kettle("test", self.write("k.cu", native_kernel(body)), expect=4)
        self.assertEqual(compilation(run)["stderr"], "")

    @unittest.skipUnless(HAS_NVCC, "needs nvcc")
    def test_the_result_has_the_version_of_nvcc_even_from_the_cache(self):
        file = self.write("k.cu", native_kernel("return output;"))
        for cached in False, True:
            built = compilation(self.kettle("test", file, expect=4))
            self.assertEqual(built["cached"], cached)
            self.assertRegex(built["nvcc_version"], r"release \d+\.\d+")


class Cache(KettleTest):
    def printed(self, **options):
        body = 'std::printf("%d", VALUE);' + NATIVE_RIGHT
        run = self.run_native(body, *SMALL, header='#include "value.h"', **options)
        return run.phase()["stdout"], compilation(run)["cached"]

    def test_a_build_is_kept_until_something_it_read_changes(self):
        self.write("value.h", '#include "deep/inner.h"')
        self.write("deep/inner.h", "#define VALUE 1")
        self.assertEqual([self.printed(), self.printed()], [("1", False), ("1", True)])
        self.write("deep/inner.h", "#define VALUE 2")
        self.assertEqual([self.printed(), self.printed()], [("2", False), ("2", True)])
        self.write("cxx", '#!/bin/sh\nexec c++ "$@"\n')
        (self.folder / "cxx").chmod(0o755)
        self.assertEqual(self.printed(env={"CXX": str(self.folder / "cxx")}), ("2", False))

    def test_runs_at_once_share_one_build(self):
        self.write("k.cpp", native_kernel())
        runs = [self.start("test", "k.cpp", "--json", "-") for _ in range(4)]
        results = [run.communicate()[0] for run in runs]
        self.assertEqual([run.returncode for run in runs], [0] * 4)
        self.assertEqual(sum('"cached": false' in result for result in results), 1)

    def test_a_killed_build_does_not_spoil_the_next(self):
        # The first time, it leaves half a library behind and hangs.
        self.write(
            "cxx",
            f'#!/bin/sh\n[ -e {self.folder}/began ] && exec c++ "$@"\n'
            f"echo half >submission.so; touch {self.folder}/began; sleep 600\n",
        )
        (self.folder / "cxx").chmod(0o755)
        slow = {"CXX": str(self.folder / "cxx")}
        process = self.start("test", self.write("k.cpp", native_kernel()), env=slow)
        wait_until((self.folder / "began").exists)
        process.send_signal(signal.SIGKILL)
        self.assertFalse(compilation(self.kettle("test", "k.cpp", env=slow))["cached"])

    def test_it_stays_within_its_size_and_the_run_still_works(self):
        self.run_native(NATIVE_RIGHT, *SMALL, mode="leaderboard", env={"KETTLE_CACHE_MIB": "0"})
        self.assertEqual(list((self.state / "cache/builds").iterdir()), [])


if __name__ == "__main__":
    unittest.main()
