"""Evaluates GPU MODE leaderboard submissions.

Each function runs the `kettle` command of its name, prints nothing, and returns what `--json`
writes. Whatever a submission does is a `Result`. `Error` means that the call itself must change.

    result = kettle.test("sum.py")
    if not result.passed:
        print(result.error, [finding.message for finding in result.findings])
"""

from __future__ import annotations

import json
import os
import sys
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

from . import _program
from ._options import CaseLike, Options, StrPath, flags, option_flags, parameter_flags
from ._program import Error
from .records import Board, Finding, PastRun, Result

if sys.version_info >= (3, 11):
    from typing import Unpack
elif TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = [
    "Board",
    "Error",
    "Finding",
    "Options",
    "PastRun",
    "Result",
    "benchmark",
    "boards",
    "check",
    "compare",
    "leaderboard",
    "log",
    "pack",
    "profile",
    "schema",
    "show",
    "stop",
    "sweep",
    "test",
]

_Engine = Literal["native", "official"]

# Bad usage, and a bad spec or case.
_CALLERS_MISTAKES = (2, 113)


def test(file: StrPath, *, engine: _Engine | None = None, **options: Unpack[Options]) -> Result:
    """Checks the submission on each test case."""
    return _judge("test", [file], flags(engine=engine), options)


# pytest would otherwise collect it from any test module that imports it by name.
test.__test__ = False  # type: ignore[attr-defined]


def benchmark(
    file: StrPath,
    *,
    budget: float | None = None,
    engine: _Engine | None = None,
    **options: Unpack[Options],
) -> Result:
    """Checks it once, then times the ranked cases, each for at most `budget` seconds."""
    return _judge("benchmark", [file], flags(budget=budget, engine=engine), options)


def leaderboard(
    file: StrPath,
    *,
    ranked_only: bool = False,
    engine: _Engine | None = None,
    **options: Unpack[Options],
) -> Result:
    """Tests, benchmarks and ranks it, as an upload would."""
    return _judge("leaderboard", [file], flags(ranked_only=ranked_only, engine=engine), options)


def check(
    file: StrPath,
    *,
    static: bool = False,
    seeds: int | None = None,
    gpu: str | None = None,
    engine: _Engine | None = None,
    **options: Unpack[Options],
) -> Result:
    """Says whether it is safe to upload. With `static`, applies only the upload rules."""
    own = flags(static=static, seeds=seeds, gpu=gpu, engine=engine)
    return _judge("check", [file], own, options)


def compare(
    baseline: StrPath,
    other: StrPath,
    *others: StrPath,
    budget: float | None = None,
    threshold: float | None = None,
    ranked: bool = False,
    **options: Unpack[Options],
) -> Result:
    """Times the files in turns for at most `budget` seconds, and fills `variants`.

    Times within `threshold` are the same. It is a share, as in the result: 0.005 is 0.5%.
    """
    percentage = None if threshold is None else f"{threshold * 100:.12g}%"
    own = flags(budget=budget, threshold=percentage, ranked=ranked)
    return _judge("compare", [baseline, other, *others], own, options)


def sweep(
    file: StrPath,
    params: Mapping[str, Iterable[int | float | str]],
    *,
    per_case: bool = False,
    ranked: bool = False,
    output: StrPath | None = None,
    journal: StrPath | None = None,
    slurm: bool = False,
    sbatch: Sequence[str] = (),
    **options: Unpack[Options],
) -> Result:
    """Tries each combination of the constants' values, and fills `points`, the winner first.

    `per_case` also fills `winners`. `output` gets the winning source. `sbatch` holds options for
    Slurm, such as "--gres=gpu:1".
    """
    if isinstance(sbatch, str):
        raise TypeError(f"sbatch must be a list, such as [{sbatch!r}]")
    own = parameter_flags(params) + flags(output=output, journal=journal, slurm=slurm)
    own += flags(per_case=per_case, ranked=ranked)
    return _judge("sweep", [file], own + [f"--sbatch={word}" for word in sbatch], options)


def profile(
    file: StrPath, *, sass: bool = False, ncu: StrPath | None = None, **options: Unpack[Options]
) -> Result:
    """Shows where the measured time goes, in `cases`. `ncu` gets Nsight Compute's report."""
    return _judge("profile", [file], flags(sass=sass, ncu=ncu is not None, output=ncu), options)


def pack(
    file: StrPath, output: StrPath, *, gpu: str | None = None, **options: Unpack[Options]
) -> Result:
    """Makes a native file into one Python file to upload, and returns the check of that."""
    return _judge("pack", [file], flags(output=output, gpu=gpu), options)


def boards(
    name: str | None = None, *, problems: StrPath | None = None, task: StrPath | None = None
) -> list[Board]:
    """Every board, or the one named. Among many, one with a bad spec only gives a warning."""
    answer = _program.run(["boards", *flags(json="-", board=name, problems=problems, task=task)])
    found = [Board(board) for board in answer.document()["boards"]]
    if answer.exit_code != 0:
        warnings.warn(answer.complaint(), stacklevel=2)
    return found


def log(
    *,
    board: str | None = None,
    file: StrPath | None = None,
    limit: int | None = None,
    html: StrPath | None = None,
) -> list[PastRun]:
    """Past runs, newest first. `html` gets their page."""
    answer = _program.run(["log", *flags(json="-", board=board, file=file, limit=limit, html=html)])
    return [PastRun(run) for run in answer.document()["history"]]


def show(
    run: int | str,
    output: StrPath | None = None,
    *,
    board: str | None = None,
    task: StrPath | None = None,
    cases: Sequence[CaseLike] | None = None,
    device: str | None = None,
) -> Result:
    """The result of a past run, by its `run_id` or as "best". `output` gets its source."""
    which = option_flags({"board": board, "task": task, "cases": cases, "device": device})
    answer = _program.run(["show", str(run), *flags(json="-", output=output), *which])
    return Result(answer.document())


def schema() -> dict[str, Any]:
    """The JSON Schema of every result."""
    path = _program.prefix() / "share/kettle/result.schema.json"
    document: dict[str, Any] = json.loads(path.read_text(encoding="utf-8"))
    return document


def stop(*, on: str | None = None) -> None:
    """Ends the warm workers, which otherwise hold their memory for a few idle minutes."""
    answer = _program.run(["stop", *flags(on=on)])
    if answer.exit_code != 0:
        raise Error(answer.complaint())


def _judge(command: str, files: Sequence[StrPath], own: list[str], options: Options) -> Result:
    paths = [os.fspath(file) for file in files]
    paths = [f"./{path}" if path.startswith("-") else path for path in paths]
    answer = _program.run([command, *paths, *flags(json="-"), *own, *option_flags(options)])
    result = Result(answer.document())
    if result.exit_code in _CALLERS_MISTAKES:
        raise Error(result.error)
    return result
