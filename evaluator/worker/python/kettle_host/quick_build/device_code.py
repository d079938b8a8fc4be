"""Compiles a CUDA source's device code by itself, and puts it in an earlier build's object."""

import dataclasses
import functools
import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import kettle_harness
from kettle_host.quick_build import census, directives, halves, ptx, tools
from kettle_host.quick_build.compile_command import Compile
from kettle_host.quick_build.declarations import Declaration, Kind, parse, tokens_of
from kettle_host.quick_build.headers import Headers, Preprocessor
from kettle_host.quick_build.nvcc_steps import nvcc_steps
from kettle_host.quick_build.objects import FullBuild
from kettle_host.quick_build.rebuilder import Rebuilder, as_verdict, require_no_new_doubts
from kettle_host.quick_build.tools import CompileError, SteppedAside

# Namespaces that a kernel's symbol has, and that C++ cannot spell.
_UNNAMED = re.compile(r"\(anonymous namespace\)::|_INTERNAL_\w+::")


@dataclasses.dataclass
class _Compiled:
    """One pass over the device code alone."""

    own_names: set[str]
    # It means something only for the first pass, which the census is of.
    doubtful: set[str]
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
        require_no_new_doubts(edited[0].doubtful, trial["doubtful"])
        for one in reversed(edited):  # The host's pass is the first that nvcc runs.
            if one.error:
                raise as_verdict(one.error, headers, one.own_names)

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
            "doubtful": sorted(compiled[0].doubtful),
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
            source = self.passes[number].source(text, path)
            compiled = self._write_unit(
                headers, number, source, kernels, folder / step.preprocessed
            )
            # The host's pass only checks. It would give the module another id.
            command = (
                step.compiler
                if step.ptx
                else [a + ".host" * (a == self._steps.module_id) for a in step.compiler]
            )
            try:
                tools.run(command, folder, self._steps.environment)
            except CompileError as error:
                return dataclasses.replace(compiled, error=error)
            module = ptx.Module(tools.read(folder / step.ptx)) if step.ptx else None
            return dataclasses.replace(compiled, module=module)

        return tools.in_parallel(functools.partial(run_pass, n) for n in range(len(self.passes)))

    def _write_unit(
        self,
        headers: Headers,
        number: int,
        source: directives.Source,
        kernels: list[str],
        output: Path,
    ) -> _Compiled:
        """Writes the device code, after only those headers that declare what it names."""
        preprocessor = self.passes[number]
        own_text = headers.expand(
            number, preprocessor, source, output.with_name(f"own{number}.ii"), with_places=True
        )
        code = parse(own_text)
        _require_apart_from_users_headers(code, headers.census)
        divided = self.divide(code)
        own_names = {name for declaration in code for name in declaration.names}
        # Host code is what asked for each instance of a template, so this must ask instead.
        instances = _instances([k for k in kernels if _mentions(k, own_names)], output.parent)
        uses = headers.census.uses_in(divided.compiled, tokens_of(instances))

        preamble = source.preamble(_fewer_headers(headers.census, uses, len(preprocessor.forced)))
        included = preprocessor.run(preamble, output.with_name(f"headers{number}.ii"))
        segments = directives.segments_of(included)
        unit = directives.MARK.sub(
            lambda mark: segments.get(int(mark[1]), ""), divided.compiled_text(own_text)
        )
        tools.write(output, unit + instances)
        present = census.files_in(included)
        return _Compiled(
            own_names, headers.census.doubtful(uses, present, divided.compiled, divided.left_out)
        )

    def _pack_into(self, earlier: FullBuild, folder: Path) -> Path:
        steps = self._steps
        run = functools.partial(tools.run, folder=folder, environment=steps.environment)
        tools.in_parallel(functools.partial(run, assembler) for assembler in steps.assemblers)
        run(steps.packer)
        target = folder / self.command.object_name
        target.write_bytes(earlier.files[target.name])
        tools.run(["objcopy", "--update-section", f".nv_fatbin={steps.fatbin}", target], folder)
        return target


def _mentions(symbol: str, names: set[str]) -> bool:
    """Whether a mangled name has one of these in it."""
    return symbol in names or any(f"{len(name)}{name}" in symbol for name in names)


def _instances(kernels: list[str], folder: Path) -> str:
    templates = [kernel for kernel in kernels if kernel.startswith("_Z") and "I" in kernel]
    spelled = tools.run(["c++filt", "--no-params", *templates], folder).output if templates else ""
    names = [_UNNAMED.sub("", name) for name in spelled.splitlines() if name.endswith(">")]
    addresses = "".join(f"  (void*)&{name},\n" for name in names)
    return f'\n# 1 "instances"\nvoid* kettle_instances[] = {{\n{addresses}}};\n' if names else ""


def _fewer_headers(
    known: census.Census, uses: set[census.Use], forced: int
) -> Callable[[int, str], str]:
    """For `Source.preamble`. It keeps or drops an `#include` whole, unless that is torch's."""
    needed = {
        h for use in uses for h in known.declaring(use) if use.asks_for_torch or not h.is_torchs
    }
    first = {header.include: header for header in reversed(known.headers)}

    def replace(number: int, line: str) -> str:
        inside = [
            header for header in known.headers if header.include == number and header in needed
        ]
        if number < forced or (inside and not first[number].is_torchs):
            return line
        return "\n".join(dict.fromkeys(f"#include <{header.spelling}>" for header in inside))

    return replace


def _require_apart_from_users_headers(code: Sequence[Declaration], known: census.Census) -> None:
    """Kernels in a header are not compiled again, so they must not depend on the source's code."""
    includes = {h.include for h in known.headers if not kettle_harness.is_system_path(h.path)}
    has_code = False
    for declaration in code:
        if mark := directives.MARK.fullmatch(declaration.tokens[0]):
            if has_code and int(mark[1]) in includes:
                raise SteppedAside("it includes a header of its own after some of its code")
        elif declaration.kind is not Kind.STRUCTURE:
            has_code = True
            for name in declaration.names if declaration.kind is Kind.FUNCTION else ():
                use = census.Use(name, frozenset({declaration.scope}), asks_for_torch=False)
                if any(not kettle_harness.is_system_path(h.path) for h in known.declaring(use)):
                    raise SteppedAside(f"a header of its own declares `{name}` too")


def _difference(alone: _Compiled, whole: ptx.Module) -> str:
    """Empty if the device code by itself is the full build's, less what libraries added to that."""
    if not alone.module:
        return ""
    own = (name for name in whole.functions() if _mentions(name, alone.own_names))
    if name := next((name for name in own if name not in alone.module.named), None):
        return f"{name[:60]} is made only with the host code"
    if name := alone.module.first_difference(whole):
        return f"{name[:60]} comes out otherwise without the host code"
    return ""
