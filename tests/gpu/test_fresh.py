from fresh_process import FreshProcessTests
from kettle_testing import KettleTest, main_on_gpu
from pinned_inputs import PinnedInputTests


class OnTheGpu(FreshProcessTests, PinnedInputTests, KettleTest):
    uses_gpu = True


if __name__ == "__main__":
    main_on_gpu()
