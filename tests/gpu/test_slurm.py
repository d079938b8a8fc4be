from kettle_testing import SMALL, main_on_gpu
from slurm_cluster import SlurmTest, enter_own_network
from timed_kernels import SPINNING


class OnSlurm(SlurmTest):
    uses_gpu = True

    def test_tasks_run_on_the_gpu_that_slurm_gives_them(self):
        file = self.write("k.cu", SPINNING)
        grid = "--param=WAIT=900,800,700,600,500,300,200,0,8"
        options = ("--slurm", "--partition=quick", "--gres=gpu:1", "--journal=journal")
        # As on a login node.
        run = self.kettle("sweep", file, grid, *SMALL, *options, env={"CUDA_VISIBLE_DEVICES": ""})
        points = run.result["points"]
        self.assertEqual((points[0]["params"], points[0]["outcome"]), ({"WAIT": 0}, "faster"))
        self.assertEqual([point["verdict"] for point in points], ["pass"] * 8 + ["fail"])
        self.assertIn("NVIDIA", points[0]["device"])


if __name__ == "__main__":
    enter_own_network()
    main_on_gpu()
