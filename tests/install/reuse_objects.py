"""A compiler launcher that takes each object from the build under test, to save minutes a build.

Arguments: that build's folder, then the compiler's command. A source is really compiled if that
build lacks it, or if it names a macro that is now defined otherwise. Everything is really linked.
"""

import json
import os
import shlex
import shutil
import sys
from pathlib import Path


def after(flag, command):
    return command[command.index(flag) + 1]


def definitions(command):
    return {word[2:] for word in command if word.startswith("-D")}


def is_reusable(build, command):
    output = after("-o", command)
    for entry in json.loads((build / "compile_commands.json").read_text()):
        if output in entry["command"] and (build / output).exists():
            changed = definitions(shlex.split(entry["command"])) ^ definitions(command)
            source = Path(after("-c", command)).read_text()
            return not any(definition.split("=")[0] in source for definition in changed)
    return False


def main():
    build, command = Path(sys.argv[1]), sys.argv[2:]
    if not is_reusable(build, command):
        os.execvp(command[0], command)
    output = after("-o", command)
    shutil.copyfile(build / output, output)
    Path(after("-MF", command)).write_text(f"{output}:\n")


if __name__ == "__main__":
    main()
