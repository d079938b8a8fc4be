"""The build refuses to let the driver and the worker use each other."""

import subprocess
import unittest

from kettle_testing import KETTLE, ROOT, KettleTest


class Boundary(KettleTest):
    def cmake(self, *arguments):
        done = subprocess.run(
            ["cmake", *arguments], cwd=self.folder, capture_output=True, text=True
        )
        return done.returncode, " ".join(done.stderr.split())

    def test_an_include_across_it_is_refused(self):
        self.write("driver/a.cpp", '#include "worker/b.h"\n')
        self.write("driver/torch.cpp", "#include <ATen/ATen.h>\n")
        self.write("worker/b.h", '#include "../driver/c.h"\n')
        self.write("worker/fine.h", '#include <ATen/ATen.h>\n#include "protocol/job.h"\n')
        self.write("result/d.h", '#include "driver/c.h"\n')
        code, said = self.cmake(f"-DROOT={self.folder}", "-P", ROOT / "cmake/CheckIncludes.cmake")
        self.assertEqual((code, said.count("crosses the boundary")), (1, 4))
        self.assertNotIn("fine.h", said)

    def test_so_is_a_link(self):
        for name in "driver/plan", "worker/tasks":
            self.write(f"{name}/empty.cpp", "")
        for used in "tasks", "Torch::Torch":
            self.write(
                "CMakeLists.txt",
                f"cmake_minimum_required(VERSION 3.22)\nproject(p NONE)\n"
                f'include("{ROOT}/cmake/Folders.cmake")\n'
                f"kettle_folder(worker/tasks)\nkettle_folder(driver/plan USES {used})\n",
            )
            self.assertIn("is the worker's alone", self.cmake("-B", "out", "-GNinja")[1])

    def test_the_driver_loads_no_libtorch(self):
        self.assertNotRegex(subprocess.check_output(["ldd", KETTLE], text=True), r"lib(torch|c10)")


if __name__ == "__main__":
    unittest.main()
