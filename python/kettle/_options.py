"""Keyword arguments, and the command line's words for them."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import TypedDict

StrPath = str | os.PathLike[str]

# A case line, such as "size: 1025; seed: 1", or its fields as `boards` gives them.
CaseLike = str | Mapping[str, object]

_REPEATED = ("cases", "on")


class Options(TypedDict, total=False):
    """What every function that judges a file takes. None is the same as leaving one out."""

    board: str | None
    problems: StrPath | None
    task: StrPath | None
    device: str | None
    on: str | Sequence[str] | None
    cases: Sequence[CaseLike] | None
    all_cases: bool
    secret_seed: int | None
    timeout: float | None
    cold: bool
    no_quick_build: bool
    small_flush: bool
    html: StrPath | None
    note: str | None
    no_log: bool


def flags(**values: object) -> list[str]:
    words = []
    for name, value in values.items():
        flag = "--" + name.replace("_", "-")
        if value is True:
            words.append(flag)
        elif value is not None and value is not False:
            words += [flag, os.fspath(value) if isinstance(value, os.PathLike) else str(value)]
    return words


def option_flags(options: Options) -> list[str]:
    if unknown := sorted(options.keys() - Options.__annotations__.keys()):
        known = ", ".join(Options.__annotations__)
        raise TypeError(f"unexpected keyword argument {unknown[0]!r}; the options are {known}")
    words = flags(**{name: value for name, value in options.items() if name not in _REPEATED})
    machines = options.get("on")
    if machines is not None:
        for machine in [machines] if isinstance(machines, str) else _several("on", machines):
            words += flags(on=machine)
    cases = options.get("cases")
    if cases is not None:
        for case in _several("cases", cases):
            words += flags(case=_case_line(case))
    return words


def parameter_flags(params: Mapping[str, Iterable[object]]) -> list[str]:
    words = []
    for name, values in params.items():
        texts = [str(value) for value in _several(f"the values of {name}", values)]
        if any("," in text for text in texts):
            raise ValueError(f"a value of {name} cannot hold a comma")
        words += flags(param=f"{name}={','.join(texts)}")
    return words


def _several(what: str, items: Iterable[object]) -> list[object]:
    if isinstance(items, str | Mapping) or not isinstance(items, Iterable):
        raise TypeError(f"{what} must be a list, such as [{items!r}]")
    if not (listed := list(items)):
        raise ValueError(f"{what} must not be empty")
    return listed


def _case_line(case: object) -> str:
    if isinstance(case, Mapping):
        return "; ".join(f"{key}: {value}" for key, value in case.items())
    return str(case)
