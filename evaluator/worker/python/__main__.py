"""The Python host. Arguments: the torch version that it was built for, then the worker's own."""

import os
import sys

import torch


def main() -> None:
    built_for, *arguments = sys.argv[1:]
    if torch.__version__ != built_for:  # LibTorch has no stable ABI.
        sys.exit(
            f"Kettle was built for torch {built_for}, but this Python now has {torch.__version__}. "
            "Build it again, or run it through tools/kettle."
        )

    import kettle_harness
    from kettle_host import glue

    glue.start(is_server=arguments[:1] == ["serve"])
    kettle_harness.run_host(glue, [os.fsencode(argument) for argument in arguments])


if __name__ == "__main__":
    main()
