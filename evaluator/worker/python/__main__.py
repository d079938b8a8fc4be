"""The Python host. Arguments: its module's folder, the torch that this is for, then its own."""

import gc
import os
import sys


def main() -> None:
    folder, built_for, *arguments = sys.argv[1:]
    is_server = arguments[:1] == ["serve"]
    if is_server:
        gc.disable()  # It collects once, after all its imports.
    import torch

    if torch.__version__ != built_for:  # LibTorch has no stable ABI.
        sys.exit(f"The worker is for torch {built_for}, but Python imports {torch.__version__}.")

    sys.path.insert(1, folder)
    import kettle_harness
    from kettle_host import glue

    glue.start(is_server=is_server)
    gc.enable()
    kettle_harness.run_host(glue, [os.fsencode(argument) for argument in arguments])


if __name__ == "__main__":
    main()
