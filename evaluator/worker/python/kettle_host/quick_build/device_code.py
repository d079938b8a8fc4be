"""Compiles a CUDA source's device code by itself, and puts it in an earlier build's object."""

import dataclasses
import functools
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from kettle_host.quick_build import halves, ptx, tools
from kettle_host.quick_build.compile_command import Compile
from kettle_host.quick_build.declarations import Declaration
from kettle_host.quick_build.device_unit import DeviceUnit, device_unit, mentions
from kettle_host.quick_build.headers import Headers, Preprocessor
from kettle_host.quick_build.nvcc_steps import nvcc_steps
from kettle_host.quick_build.objects import FullBuild
from kettle_host.quick_build.rebuilder import Rebuilder, as_verdict, require_no_new_doubts
from kettle_host.quick_build.tools import CompileError, SteppedAside


@dataclasses.dataclass(frozen=True)
class _Compiled:
    """One pass over the device code alone. The host's makes no module."""

    unit: DeviceUnit
    module: ptx.Module | None = None
    error: CompileError | None = None


class DeviceCodeRebuilder(Rebuilder):
    reused_half_is = "host code"

    def __init__(self, command: Compile, scratch: Path) -> None:
        self._steps = steps = nvcc_steps(command)
        variables = {n: v for n, v in steps.environment.items() if os.environb.get(n) != v}
        passes = [Preprocessor.of(one.preprocessor, variables) for one in steps.passes]
        super().__init__(command, passes, scratch)

    def divide(self, code: Sequence[Declaration]) -> halves.Halves:
        return halves.host_and_device(code)

    def rebuild(self, headers: Headers, earlier: FullBuild) -> list[Path]:
        whole = {
            one.ptx: ptx.Module(os.fsdecode(earlier.files[one.ptx]))
            for one in self._steps.passes
            if one.ptx
        }
        compile_text = functools.partial(self._compile, headers, earlier, whole)
        folder = self.scratch / "edited"
        trial = earlier.recall("trial")
        if trial and trial["refusal"]:
            raise SteppedAside(trial["refusal"])
        trial, edited = tools.both(
            lambda: trial or self._try_on(earlier, whole, compile_text),
            lambda: compile_text(self.command.text, self.command.source, folder),
        )
        if trial["refusal"]:
            raise SteppedAside(trial["refusal"])
        require_no_new_doubts(edited[0].unit.doubtful, trial["doubtful"])
        for one in reversed(edited):  # The host's pass is the first that nvcc runs.
            if one.error:
                raise as_verdict(one.error, headers, one.unit.own_names)

        for (name, module), one in zip(whole.items(), edited, strict=False):
            assert one.module
            if sorted(one.module.named) != trial["parts"][name]:
                raise SteppedAside("the edit adds or removes a string, table or called function")
            tools.write(folder / name, module.with_parts_of(one.module))
        return [self._pack_into(earlier, folder)]

    def _try_on(
        self,
        earlier: FullBuild,
        whole: dict[str, ptx.Module],
        compile_text: Callable[[str, Path, Path], list[_Compiled]],
    ) -> dict[str, Any]:
        """Builds the earlier text the quick way, which must give the PTX that it had."""
        name = self.command.source.name
        text = os.fsdecode(earlier.files[name])
        compiled = compile_text(text, earlier.folder / name, self.scratch / "earlier")
        pairs = list(zip(whole.items(), compiled, strict=False))
        errors = (
            f"by itself its device code has {c.error.first_error().partition(': ')[2]}"
            for c in compiled
            if c.error
        )
        differences = (_difference(one, module) for (_, module), one in pairs)
        trial: dict[str, Any] = {
            "refusal": next(errors, "") or next(filter(None, differences), ""),
            "doubtful": sorted(compiled[0].unit.doubtful),
            "parts": {name: sorted(one.module.named) for (name, _), one in pairs if one.module},
        }
        earlier.note("trial", trial)
        return trial

    def _compile(
        self,
        headers: Headers,
        earlier: FullBuild,
        whole: dict[str, ptx.Module],
        text: str,
        path: Path,
        folder: Path,
    ) -> list[_Compiled]:
        folder.mkdir()
        (folder / self._steps.module_id).write_bytes(earlier.files[self._steps.module_id])

        def run_pass(number: int) -> _Compiled:
            step = self._steps.passes[number]
            kernels = whole[step.ptx].kernels() if step.ptx else []
            reading = headers.reading(number, self.passes[number], text, path)
            unit = device_unit(reading, headers.census, kernels, folder / f"pass{number}")
            tools.write(folder / step.preprocessed, unit.text)
            # The host's pass only checks, and must not replace the module's id.
            own_id = {} if step.ptx else {self._steps.module_id: "unused_id"}
            try:
                tools.run(
                    [own_id.get(a, a) for a in step.compiler], folder, self._steps.environment
                )
            except CompileError as error:
                return _Compiled(unit, error=error)
            return _Compiled(unit, ptx.Module(tools.read(folder / step.ptx)) if step.ptx else None)

        return tools.in_parallel(functools.partial(run_pass, n) for n in range(len(self.passes)))

    def _pack_into(self, earlier: FullBuild, folder: Path) -> Path:
        steps = self._steps
        run = functools.partial(tools.run, folder=folder, environment=steps.environment)
        tools.in_parallel(functools.partial(run, assembler) for assembler in steps.assemblers)
        run(steps.packer)
        target = folder / self.command.object_name
        target.write_bytes(earlier.files[target.name])
        tools.run(["objcopy", "--update-section", f".nv_fatbin={steps.fatbin}", target], folder)
        return target


def _difference(alone: _Compiled, whole: ptx.Module) -> str:
    """Empty if the device code by itself is the full build's, less what libraries added to that."""
    if not alone.module:
        return ""
    own = (name for name in whole.functions() if mentions(name, alone.unit.own_names))
    if name := next((name for name in own if name not in alone.module.named), None):
        return f"{name[:60]} is made only with the host code"
    if name := alone.module.first_difference(whole):
        return f"{name[:60]} comes out otherwise without the host code"
    return ""
