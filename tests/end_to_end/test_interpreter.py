"""With no GPU, a Triton kernel gets the verdict that a GPU gives, or `not-run`."""

import unittest

from kettle_testing import KettleTest
from triton_features import BODY_LINE, FEATURES, PASS, Feature

NOT_RUN = 4
# These follow from Triton's and CUDA's manuals. `FEATURES` has those that a GPU has confirmed.
RIGHT = {
    "c = tl.argmax(x, 1)[:, None] + b": "bf16(a).argmax(1, True) + b",
    "c = tl.max(x, 1, return_indices=True)[0][:, None] + b": "bf16(a).amax(1, True) + b",
    "c = tl.sum(tl.where(at == 1, x, 0)) + b": "bf16(a)[0, 1] + b",
    # Triton 3.7 adds these in fp32, and 3.9 in bf16. Counts are exact in both.
    "c = tl.cumsum((x > 0).to(tl.bfloat16), 1, reverse=True)": "(a > 0).flip(1).cumsum(1).flip(1)",
    "c = tl.clamp(x, -1, 1)": "bf16(a).clamp(-1, 1)",
    "c = ((x < y) & (x > 0)).to(tl.bfloat16)": "((bf16(a) < bf16(b)) & (a > 0)).double()",
    "c = x.to(tl.float16).to(tl.bfloat16)": "bf16(bf16(a).half())",
    "c = libdevice.isnan(libdevice.log(a)).to(tl.float32)": "(a < 0).double()",
    "c = libdevice.fast_dividef(a, 2.0) + libdevice.mul_rn(a, b)": "a / 2 + a * b",
    "c = libdevice.round(a) + libdevice.floor(b)": "a.round() + b.floor()",
    "c = libdevice.int_as_float(libdevice.float_as_int(a))": "a",
    "tl.extra.cuda.gdc_wait()\nc = a": "a",
}
LACKING = {
    "tl.atomic_add(out.to(tl.pointer_type(tl.bfloat16)) + at, x)": "an atomic on bf16",
    'c = tl.dot_scaled(x, None, "bf16", y, None, "bf16")': "tl.dot_scaled",
    "c = a + tl.extra.cuda.smid()": "tl.extra.cuda.smid",
}


class Interpreter(KettleTest):
    def test_what_it_computes_has_a_gpus_verdict(self):
        right = {body: Feature(body, answer, 1e-4, PASS) for body, answer in RIGHT.items()}
        for name, feature in (FEATURES | right).items():
            if not feature.lacking:
                with self.subTest(name):
                    feature.run(self, expect=feature.on_gpu)

    def test_what_it_lacks_is_named_with_its_line(self):
        lacking = {name: Feature(body, "a", 0, PASS, name) for body, name in LACKING.items()}
        for name, feature in (FEATURES | lacking).items():
            if feature.lacking:
                with self.subTest(name):
                    error = feature.run(self, expect=NOT_RUN).result["error"]
                    self.assertIn(f"k.py:{BODY_LINE}: it uses ", error)
                    self.assertIn(feature.lacking, error)


if __name__ == "__main__":
    unittest.main()
