import unittest

from kettle_testing import KettleTest
from planted_faults import PlantedFaults


class OnTheCpu(PlantedFaults, KettleTest):
    pass


if __name__ == "__main__":
    unittest.main()
