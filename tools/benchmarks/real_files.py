"""The part of turnaround.py that times a folder of competitors' files."""

import concurrent.futures
import dataclasses
import random
import shutil
import statistics
import time
from collections.abc import Sequence
from pathlib import Path

from kernel_edits import edited
from kettle_runs import OFFICIAL, PAUSE_SECONDS, WARM, Kettle, Run, print_header, print_row
from machine_code import machine_code

STEPS = ("first", "unchanged", "edited")


@dataclasses.dataclass
class Timed:
    """One file, with a copy and build folders for each side."""

    original: Path
    kettle: Kettle
    runs: dict[tuple[str, str], Run] = dataclasses.field(default_factory=dict)
    serial: int = dataclasses.field(default_factory=lambda: random.randrange(1 << 30))

    def run(self, way: str, step: str) -> None:
        folder = self.folder(way)
        # A file that names its own build folder would find an earlier measurement's build there.
        source = self.original.read_text().replace("/tmp/torch_extensions", str(folder))
        file = folder / self.original.name
        if step == "edited":
            source = edited(source, self.serial, self.launched_kernels())
        file.write_text(source)
        variables = {
            "TRITON_CACHE_DIR": str(self.triton_cache(way)),
            "TORCHINDUCTOR_CACHE_DIR": str(self.kettle.scratch / f"inductor-{way}"),
            "TORCH_EXTENSIONS_DIR": str(folder),
            "KETTLE_PROBLEMS": str(self.kettle.problems),
        }
        run = self.kettle.evaluate(
            way, "test", file, "--no-explain", may_run_cold=True, **variables
        )
        self.runs[way, step] = run
        outcome = f"{run.result['verdict']} in {run.seconds:.1f} s {run.result['error']}"
        print(f"{file.name}, {way}, {step}: {outcome}", *run.result["notices"], flush=True)

    def folder(self, way: str) -> Path:
        folder = self.kettle.scratch / self.original.stem / way
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def triton_cache(self, way: str) -> Path:
        """One for all files, since another would need another warm server."""
        return self.kettle.scratch / f"triton-{way}"

    def launched_kernels(self) -> set[str]:
        compiled = self.triton_cache(WARM).glob("*/*.ttir")
        return {code.stem for code in compiled if self.original.name in code.read_text()}

    def gain(self, step: str) -> float:
        return self.runs[OFFICIAL, step].seconds / self.runs[WARM, step].seconds

    def quick_build(self) -> str:
        """How the edit was built, against the official harness's build of the same text."""
        if notes := [
            n for n in self.runs[WARM, "edited"].result["notices"] if "in full" in n or "alone" in n
        ]:
            return " ".join(notes)
        built = [machine_code(library) for library in self.folder(OFFICIAL).glob("*/*.so")]
        if not any(built):
            return ""
        manifests = (self.kettle.scratch / "cache").glob("builds/*/.*.kettle-quick-manifest")
        quick = [
            machine_code(library) for file in manifests for library in file.parent.glob("*.so")
        ]
        return (
            "same SASS" if all(code in quick for code in built) else "NO BUILD WITH THE SAME SASS"
        )


def time_real_files(kettle: Kettle, folder: Path, jobs: int) -> None:
    """With `jobs` above 1, the runs of both sides share the cores and the GPU's memory."""
    files = [Timed(path, kettle) for path in sorted(folder.rglob("*__*.py"))]
    with concurrent.futures.ThreadPoolExecutor(jobs) as pool:
        list(pool.map(lambda file: file.run(WARM, "first"), files))
        later_steps = pool.submit(_run_later_steps, files)
        list(pool.map(_run_official, files))
        later_steps.result()
    _report(files)


def _run_later_steps(files: Sequence[Timed]) -> None:
    for file in files:
        for step in STEPS[1:]:
            time.sleep(PAUSE_SECONDS)
            file.run(WARM, step)


def _run_official(file: Timed) -> None:
    for step in STEPS:
        file.run(OFFICIAL, step)
        if file.runs[OFFICIAL, step].result["verdict"] == "timeout":
            # A build that was killed leaves torch's lock, for which each later run would wait.
            shutil.rmtree(file.folder(OFFICIAL))


def _report(files: Sequence[Timed]) -> None:
    print_header(
        "File",
        *(f"{step}: official / Kettle, s" for step in STEPS),
        "Edit sooner by",
        "Verdicts",
        "Quick build",
    )
    for file in files:
        pairs = [(file.runs[OFFICIAL, step], file.runs[WARM, step]) for step in STEPS]
        verdicts = {run.result["verdict"] for pair in pairs for run in pair}
        times = (f"{official.seconds:.1f} / {own.seconds:.1f}" for official, own in pairs)
        print_row(
            [
                file.original.stem,
                *times,
                f"{file.gain('edited'):.1f}×",
                " / ".join(sorted(verdicts)),
                file.quick_build(),
            ]
        )
    gains = [file.gain("edited") for file in files]
    print(
        f"\nAfter an edit: {statistics.median(gains):.1f}× in the median, {min(gains):.1f}× least."
    )

    print_header("File", "Run", "Start-up, s", "Compile", "Inputs", "Reference", "Kernel")
    for file in files:
        for step in STEPS:
            run = file.runs[WARM, step]
            if spent := run.result["runs"].get("test", {}).get("spent"):
                parts = [
                    spent[f"{part}_s"] for part in ("compile", "inputs", "reference", "kernel")
                ]
                print_row(
                    [
                        file.original.stem,
                        step,
                        *(f"{s:.2f}" for s in (run.seconds - sum(parts), *parts)),
                    ]
                )
