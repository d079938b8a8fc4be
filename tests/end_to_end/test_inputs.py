import unittest

from kettle_testing import KettleTest
from pinned_inputs import PinnedInputTests


class Inputs(PinnedInputTests, KettleTest):
    pass


if __name__ == "__main__":
    unittest.main()
