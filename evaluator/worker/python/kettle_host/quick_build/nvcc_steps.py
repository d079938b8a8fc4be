"""The programs that nvcc would run for one source, so that some can be run on other input."""

import dataclasses
import os
import shlex
from pathlib import Path

from kettle_host.quick_build import tools
from kettle_host.quick_build.compile_command import Compile
from kettle_host.quick_build.tools import SteppedAside

# With these, an object's device code is more than one self-contained image, or has debug tables.
_UNSUPPORTED = frozenset({"--device-c", "--extensible-whole-program", "-g", "-lto", "-olto"})


@dataclasses.dataclass(frozen=True)
class Pass:
    """The host's reading of the source, or one architecture's."""

    # Without its input and output.
    preprocessor: list[str]
    preprocessed: str
    compiler: list[str]

    @property
    def ptx(self) -> str | None:
        return self.compiler[-1] if self.compiler[-1].endswith(".ptx") else None


@dataclasses.dataclass(frozen=True)
class NvccSteps:
    """Each step names its files as `nvcc --keep` does, in the folder that it runs in."""

    environment: dict[bytes, bytes]
    # The host's comes last.
    passes: list[Pass]
    assemblers: list[list[str]]
    packer: list[str]
    module_id: str

    @property
    def fatbin(self) -> str:
        return next(a for a in self.packer if a.startswith("--create=")).partition("=")[2]


def nvcc_steps(command: Compile) -> NvccSteps:
    listing = [*command.flags(), "--dryrun", "--keep", "-c", str(command.source)]
    environment, steps = dict(os.environb), []
    for line in tools.run(listing, command.source.parent).output.splitlines():
        if line.startswith("#$ "):
            name, equals, value = line[3:].partition("=")
            if equals and name.isidentifier():
                environment[os.fsencode(name)] = os.fsencode(value.strip())
            else:
                cicc_folder = os.fsdecode(environment.get(b"CICC_PATH", b""))
                steps.append([a.replace("$CICC_PATH", cicc_folder) for a in shlex.split(line[3:])])

    def running(program: str) -> list[list[str]]:
        return [step for step in steps if Path(step[0]).name == program]

    compilers = [*running("cicc"), *running("cudafe++")]
    if flag := next((a for step in compilers for a in step if a in _UNSUPPORTED), None):
        raise SteppedAside(f"its flags ask the device compiler for {flag}")
    preprocessors = {step[-1]: step[:-3] for step in steps if "-E" in step}
    passes = [
        Pass(preprocessor, output, compiler)
        for compiler in compilers
        for output, preprocessor in preprocessors.items()
        if output in compiler
    ]
    if len(passes) != len(compilers) or len(running("fatbinary")) != 1 or not passes[0].ptx:
        raise SteppedAside("this nvcc takes steps that Kettle does not know")
    module_id = compilers[0][compilers[0].index("--module_id_file_name") + 1]
    return NvccSteps(environment, passes, running("ptxas"), running("fatbinary")[0], module_id)
