import json

from kettle_testing import SMALL, KettleTest, main_on_gpu, python_kernel
from timed_kernels import SPINNING


class Tuning(KettleTest):
    uses_gpu = True

    def spinning(self, wait):
        return self.write(f"wait{wait}.cu", SPINNING.replace("WAIT 400", f"WAIT {wait}"))

    def test_cuda_and_python_are_ranked_and_a_trap_fails_only_its_own_file(self):
        files = [*map(self.spinning, (400, 2000, 9)), self.write("eager.py", python_kernel())]
        run = self.kettle("compare", *files, *SMALL, expect=110)
        outcomes = [variant["outcome"] for variant in run.result["variants"]]
        self.assertEqual(outcomes, ["baseline", "slower", "failed", "faster"])

    def test_a_sweep_lists_what_failed_and_writes_the_winner(self):
        grid = "--param=WAIT=9,8,2000,0"
        run = self.kettle("sweep", self.spinning(400), grid, *SMALL, "-o", "best.cu")
        ranked = [(point["params"]["WAIT"], point["verdict"]) for point in run.result["points"]]
        self.assertEqual(ranked, [(0, "pass"), (2000, "pass"), (9, "error"), (8, "fail")])
        self.assertIn("#define WAIT 0\n", (self.folder / "best.cu").read_text())

    def test_a_sweep_shares_its_points_among_the_cards(self):
        self.list_the_first_card_twice()
        arguments = (self.spinning(400), "--param=WAIT=900,600,300,0", *SMALL, "--journal=journal")
        run = self.kettle("sweep", *arguments)
        self.assertEqual(run.result["points"][0]["params"], {"WAIT": 0})
        lines = map(json.loads, (self.folder / "journal").read_text().splitlines())
        cards = [line["device"] for line in lines if "params" in line]
        self.assertEqual(sorted(card.startswith("twin") for card in cards), [0, 0, 1, 1])

    def list_the_first_card_twice(self):
        """In the survey that Kettle keeps, so that one card is enough for the test."""
        self.kettle("doctor", expect=None)
        kept = self.state / "run/gpus"
        self.addCleanup(kept.unlink)
        key, brace, rest = kept.read_text().partition("{")
        survey = json.loads(brace + rest)
        card = survey["gpus"][0]
        survey["gpus"] = [card, card | {"name": "twin"}]
        kept.write_text(key + json.dumps(survey))


if __name__ == "__main__":
    main_on_gpu()
