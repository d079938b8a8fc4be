"""What a submission finds in its process, which must be the same warm or cold, on any device."""

import json

from kettle_testing import RIGHT, SMALL

LOOK = """
import json
def look():
    # Kettle's own, and those that only the first library to need them brings.
    private = ("kettle", "_cython", "cython_runtime", "_sysconfigdata")
    found = [*sys.path, torch.manual_seed.__code__.co_filename]
    for name, module in list(sys.modules.items()):
        parent, _, child = name.rpartition(".")
        is_attribute = getattr(sys.modules.get(parent), "__dict__", {}).get(child) is module
        found += [] if name.startswith(private) else [f"{name} {is_attribute}"]
    return found + [f"torch.utils.{name}" for name in vars(torch.utils)]
seen = {"": look()}
for statement in {statements!r}:
    exec(statement)
    seen[statement] = look()
with open("seen.json", "w") as file:
    json.dump(seen, file)
"""


class FreshProcessTests:
    maxDiff = None

    def seen_after(self, statements, *arguments):
        header = LOOK.replace("{statements!r}", repr(statements))
        run = self.run_python(RIGHT, *SMALL, *arguments, header=header)
        self.assertEqual(run.was_warm, not arguments)
        return json.loads((self.folder / "seen.json").read_text())

    def test_each_import_shows_what_it_does_in_a_cold_worker(self):
        for statements in (
            ["import triton", "import triton.testing", "import torch.utils.cpp_extension"],
            ["from torch.utils import cpp_extension", "import torch._inductor.config"],
            ["torch._dynamo.config"],
        ):
            warm, cold = self.seen_after(statements), self.seen_after(statements, "--cold")
            for statement, names in cold.items():
                self.assertEqual(sorted(set(warm[statement]) ^ set(names)), [], repr(statement))

    def test_a_module_that_was_not_imported_is_not_there(self):
        for name in "torch.utils.cpp_extension.load_inline", "sys.modules['triton']":
            self.assertTrue(self.run_python(RIGHT, *SMALL, header=name, expect=1).was_warm)
