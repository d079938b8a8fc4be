"""The verdicts that end_to_end/test_interpreter.py holds the CPU to are a GPU's."""

from kettle_testing import KettleTest, main_on_gpu
from triton_features import FEATURES


class TritonFeatures(KettleTest):
    uses_gpu = True

    def test_each_has_the_listed_verdict(self):
        for name, feature in FEATURES.items():
            with self.subTest(name):
                feature.run(self, expect=feature.on_gpu)


if __name__ == "__main__":
    main_on_gpu()
