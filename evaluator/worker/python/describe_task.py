"""Says what a task's generator makes, and what its reference returns. It prints JSON.

Its arguments are the task's work folder, a file with the request, and the device: on `meta`,
tensors cost nothing, and on `cpu` any code runs.
"""

import contextlib
import json
import os
import sys
from pathlib import Path

if __name__ == "__main__":
    folder, request, device = sys.argv[1:]
    os.environ.update(CUDA_VISIBLE_DEVICES="", KETTLE_DRY_RUN=str(int(device == "meta")))
    os.chdir(folder)
    from kettle_host.signature.describe import describe  # It reads those variables.

    with contextlib.redirect_stdout(sys.stderr):
        description = describe(**json.loads(Path(request).read_bytes()))
    print(json.dumps(description))
