from finding_cases import Findings
from kettle_testing import KettleTest, main_on_gpu


class OnAGpu(Findings, KettleTest):
    uses_gpu = True


if __name__ == "__main__":
    main_on_gpu()
