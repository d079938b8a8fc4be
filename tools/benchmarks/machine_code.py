"""Reads the GPU's machine code out of a library, an object or a cubin, with no toolkit."""

import re
import struct
from pathlib import Path

_CUBIN = re.compile(rb"\x7fELF.{14}\xbe\x00", re.DOTALL)
# Private symbols have a digest of their source's path in them.
_MODULE_ID = re.compile(rb"(\d\d)(?=_GLOBAL__N_|_INTERNAL_)")


def machine_code(file: Path) -> list[tuple[bytes, bytes]]:
    """Each function's name and instructions, for each architecture, in the order of the names."""
    data = file.read_bytes()
    return sorted(code for cubin in _CUBIN.finditer(data) for code in _code(data[cubin.start() :]))


def _code(elf: bytes) -> list[tuple[bytes, bytes]]:
    table, entry_size, count, names_index = struct.unpack_from("<Q10xHHH", elf, 0x28)
    sections = [struct.unpack_from("<I20xQQ", elf, table + i * entry_size) for i in range(count)]
    names = elf[sections[names_index][1] :]
    named = (
        (names[at : names.index(0, at)], elf[start : start + size]) for at, start, size in sections
    )
    return [(_without_module_id(name), code) for name, code in named if name.startswith(b".text.")]


def _without_module_id(name: bytes) -> bytes:
    while length := _MODULE_ID.search(name):
        name = name[: length.start()] + name[length.end() + int(length[1]) :]
    return name
