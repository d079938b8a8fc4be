import os
from pathlib import Path

from kettle_testing import RIGHT, SMALL, KettleTest, main_on_gpu, python_kernel, wait_until

GRAPH = """
if not state:
    state["x"], state["graph"] = data[0].clone(), torch.cuda.CUDAGraph()
    with torch.cuda.graph(state["graph"]):
        state["sum"] = state["x"].sum(dtype=torch.float64).float()
state["x"].copy_(data[0])
state["graph"].replay()
return state["sum"]
"""


class Python(KettleTest):
    uses_gpu = True

    def test_torch_compile_works_in_a_warm_worker(self):
        header = "total = torch.compile(lambda x: x.double().sum().float(), mode='reduce-overhead')"
        self.assertTrue(
            self.run_python(
                "return total(data[0])", *SMALL, header=header, mode="benchmark"
            ).was_warm
        )

    def test_cuda_graphs_work(self):
        self.assertTrue(
            self.run_python(GRAPH, *SMALL, header="state = {}", mode="leaderboard").was_warm
        )

    def test_the_boards_modules_work_at_import(self):
        header = """
            from reference import generate_input, ref_kernel
            from utils import clear_l2_cache
            clear_l2_cache()
            assert generate_input(4, 1)[0].is_cuda
        """
        self.run_python("return ref_kernel(data)", "--cold", header=header)

    def test_hiding_the_gpu_changes_nothing(self):
        header = "os.environ['CUDA_VISIBLE_DEVICES'] = ''\nprint(torch.cuda.device_count())"
        for start in ([], ["--cold"]):
            self.assertEqual(self.run_python(RIGHT, *start, header=header).phase()["stdout"], "1\n")

    def test_an_allocator_setting_takes_effect(self):
        header = "os.environ['PYTORCH_CUDA_ALLOC_CONF'] = 'expandable_segments:True'"
        body = "print(torch.cuda.memory_snapshot()[0]['is_expandable'])\n" + RIGHT
        run = self.run_python(body, *SMALL, header=header)
        self.assertEqual((run.was_warm, run.phase()["stdout"]), (False, "True\n"))

    def test_the_server_has_no_cuda_and_no_threads(self):
        self.assertTrue(self.run_python().was_warm)
        process = Path(f"/proc/{self.servers()[0]['pid']}")
        self.assertEqual(len(list((process / "task").iterdir())), 1)
        self.assertEqual(
            [fd for fd in (process / "fd").iterdir() if "nvidia" in os.readlink(fd)], []
        )

    def test_nothing_else_starts_on_the_gpu_during_a_timing(self):
        pause = "open('paused', 'w').write('1')\nwhile not os.path.exists('go'): time.sleep(0.01)"
        timing = self.start("benchmark", self.write("a.py", python_kernel(header=pause)), *SMALL)
        self.pid_written_to("paused")
        other = self.start(
            "test", self.write("b.py", python_kernel(header="assert os.path.exists('go')"))
        )
        wait_until(lambda: "finish with the GPU" in other.stderr.readline())
        self.write("go", "")
        self.assertEqual((timing.wait(), other.wait()), (0, 0))


if __name__ == "__main__":
    main_on_gpu()
