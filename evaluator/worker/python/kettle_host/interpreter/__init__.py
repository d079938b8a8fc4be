"""Makes Triton's interpreter compute what a GPU would, or say that it cannot.

Its parts import Triton, so they are loaded only once the submission has.
"""

import importlib
import sys
from types import ModuleType

from kettle_host import imports

_PARTS = ("gaps", "libdevice", "narrow_floats", "semantics")


def adapt_when_imported() -> None:
    imports.after_import("triton.language", _adapt)


def _adapt(language: ModuleType) -> None:
    if "triton.runtime.interpreter" in sys.modules:  # A submission can turn it off.
        for part in _PARTS:
            importlib.import_module(f"{__name__}.{part}").install()
