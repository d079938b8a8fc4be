"""The types of what Kettle returns. result.schema.json describes each field.

Names that end in `_s` are in seconds, as is `duration`.
"""

from typing import Any, Literal

from ._record import Record

Verdict = Literal["pass", "fail", "timeout", "error", "refused", "not-run", "risky"]


class MismatchMap(Record):
    rows: list[str]
    cell_height: int
    cell_width: int
    entry: list[int] | None


class Finding(Record):
    code: str
    severity: Literal["error", "warning", "note"]
    message: str
    fix: str
    case: str | None
    other_cases: list[str]
    line: int | None
    file: str | None
    replay: str | None
    output: int | None
    map: MismatchMap | None
    matrix_map: MismatchMap | None


class _Program(Record):
    success: bool
    command: str
    stdout: str
    stderr: str
    exit_code: int
    duration: float


class Compilation(_Program):
    nvcc_found: bool
    nvcc_version: str
    cached: bool


class Run(_Program):
    passed: bool
    result: dict[str, str]


class Case(Record):
    case: str
    passed: bool
    bytes: int
    samples_ns: list[float]


class Spent(Record):
    compile_s: float
    inputs_s: float
    kernel_s: float
    reference_s: float


class Phase(Record):
    start: str
    end: str
    compilation: Compilation | None
    run: Run | None
    profile: None
    warm: bool
    spent: Spent | None
    cases: list[Case]


class System(Record):
    gpu: str
    device_count: int
    cpu: str
    runtime: str
    platform: str
    torch: str
    hostname: str


class Yardsticks(Record):
    floor_s: float | None
    queued_s: float | None
    launch_s: float | None
    flush_s: float | None
    copy_bytes_per_s: float


class SeededCase(Record):
    case: str
    tried: int
    failed: int
    failure_rate: float | None
    failure_rate_high: float | None
    draws_per_upload: float
    worst_share: float | None
    worst_secret_seed: int
    duration: float


class Seeds(Record):
    tried: int
    failed: int
    risk: float
    risk_high: float
    replay: str
    cases: list[SeededCase]


class VariantCase(Record):
    case: str
    bytes: int
    score_s: float
    ratio: float | None
    ratio_low: float | None
    ratio_high: float | None
    outcome: Literal["baseline", "faster", "slower", "same", "unclear"] | None
    samples_ns: list[float]


class Variant(Record):
    file: str
    source_hash: str | None
    findings: list[Finding]
    verdict: Verdict
    error: str
    score_s: float | None
    outcome: Literal["baseline", "faster", "slower", "same", "unclear", "failed"]
    ratio: float | None
    ratio_low: float | None
    ratio_high: float | None
    process_spread: float | None
    cases: list[VariantCase]


class Point(Record):
    params: dict[str, int | float | str]
    verdict: Verdict
    error: str
    score_s: float | None
    ratio: float | None
    outcome: Literal["faster", "slower", "same", "unclear"] | None
    stage: Literal["dropped", "screened", "finalist", "tested"] | None
    device: str
    machine: str | None


class Winner(Record):
    case: str
    params: dict[str, int | float | str]
    score_s: float
    ratio: float


class Kernel(Record):
    name: str
    time_s: float | None
    gap_s: float | None
    grid: list[int]
    block: list[int]
    registers: int | None
    shared_bytes: int | None
    spill_bytes: int | None
    sass: str | None
    count: int | None
    share: float | None


class ProfiledCase(Record):
    case: str
    score_s: float
    idle_s: float
    host_s: float
    memory_bound_s: float
    operations: float | None
    compute_bound_s: float | None
    tensor_core_bound_s: float | None
    limit: Literal["memory", "compute", "tensor-cores", "launches"]
    kernels: list[Kernel]


class NcuKernel(Record):
    name: str
    share: float
    occupancy: float | None
    possible_occupancy: float | None
    occupancy_limit: str | None
    spill_instructions: float | None
    bytes_per_s: float | None
    memory_share: float | None
    compute_share: float | None
    stall: str | None
    stall_share: float


class Result(Record):
    """What each command that judges a file returns."""

    schema: int
    command: str
    run_id: int | None
    machine: str | None
    verdict: Verdict
    exit_code: int
    success: bool
    error: str
    board: str | None
    device: str | None
    engine: Literal["native", "official"] | None
    file: str
    source_hash: str | None
    secret_seed: int | None
    score_s: float | None
    score_err_s: float | None
    geomean_s: float | None
    is_board_score: bool
    interpreted: bool
    small_flush: bool
    budget_s: float | None
    notices: list[str]
    findings: list[Finding]
    unchecked: list[str]
    system: System
    runs: dict[str, Phase]
    yardsticks: Yardsticks | None
    # From `check`.
    proof: str | None
    secret_runs: dict[str, Phase]
    seeds: Seeds | None
    # From `compare`.
    variants: list[Variant]
    threshold: float | None
    rounds: int | None
    # From `sweep`.
    points: list[Point]
    params: dict[str, list[int | float | str]]
    journal: str | None
    winners: list[Winner]
    dispatch_table: str | None
    # From `profile`.
    cases: list[ProfiledCase]
    ncu_kernels: list[NcuKernel]
    kernels: list[Kernel]
    ncu_report: str | None

    @property
    def passed(self) -> bool:
        return self.verdict == "pass"


class PastRun(Record):
    id: int
    time: str
    command: str
    board: str | None
    file: str
    source_hash: str
    device: str | None
    verdict: Verdict
    score_s: float | None
    score_err_s: float | None
    note: str | None


class Timeouts(Record):
    test: float
    benchmark: float
    leaderboard: float


class Operand(Record):
    index: int
    name: str
    shape: list[int]
    dtype: str
    strides: list[int] | None


class Board(Record):
    name: str
    dialect: str | None
    engine: Literal["native", "official"]
    ranking_by: Literal["last", "mean", "geom"]
    tests: list[dict[str, Any]]
    benchmarks: list[dict[str, Any]]
    timeouts: Timeouts
    gpus: list[str]
    deadline: str | None
    closed: bool
    description: str
    needs: list[str]
    quirks: list[str]
    arguments: list[Operand] | None
    outputs: list[Operand] | None
