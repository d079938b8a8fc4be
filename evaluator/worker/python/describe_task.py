"""Says what a task's generator makes, and what its reference returns. It prints JSON.

Its arguments are the task's work folder, a file with the request, the device, and the folder
of a worker if the reference is built in. On `meta` tensors cost nothing; on `cpu` any code runs.
"""

import contextlib
import gc
import json
import os
import sys
from pathlib import Path

if __name__ == "__main__":
    folder, request, device, worker = sys.argv[1:]
    if worker:
        sys.path.insert(1, worker)
    os.environ.update(CUDA_VISIBLE_DEVICES="", KETTLE_DRY_RUN=str(int(device == "meta")))
    os.chdir(folder)
    gc.disable()  # Collecting torch's modules, here and at exit, takes seconds.
    from kettle_host.signature.describe import describe  # It reads those variables.

    with contextlib.redirect_stdout(sys.stderr):
        description = describe(**json.loads(Path(request).read_bytes()))
    print(json.dumps(description), flush=True)
    os._exit(0)
