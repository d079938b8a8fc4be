"""Builds and runs the fuzzers, starting from this repository's own files. See tools/fuzz."""

import os
import re
import subprocess
import sys
from pathlib import Path

BUILD = Path("build/fuzz").absolute()
FLAGS = "-O1 -g1 -fsanitize=address,undefined,float-cast-overflow,fuzzer-no-link"
CHECKS = "-fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS"
RELEASED = Path("tests/released/1")


def seeds():
    sources = sorted(Path("submissions/matmul_v2").iterdir())
    return {
        "case_line": [b"\x0esize: 1025; seed: 1; shape: [1, 2]; causal: true; kind: dense"],
        "constants": [
            b"pN=8,'a'\nM, N = 2, tl.constexpr(4)\nif M: N = min(N, 2)\ndef f():\n  global M\n",
            b'pN=1.5\ns = """\n#define N 4.0f\nconstexpr int M = 1;\n"""\nflags = ["-DM=2"]\n',
            b"cN=2*4\n// kettle: nvcc -DM=1\n#ifndef M\n#define M 2\nconstexpr int K{1}, N = 4u;",
        ],
        "directives": [source.read_bytes()[:2000] for source in sources],
        "journal": [
            (RELEASED / "journal.jsonl").read_bytes(),
            b'{"retry":true}\n{"changed":"a"}\n{"slurm_job":"1"}\n{"inputs":{"a":"b"}}\n',
        ],
        "result": [re.sub(rb"\n *", b"", path.read_bytes()) for path in RELEASED.glob("*.json")],
    }


def build(parsers, usual_build):
    cache = (usual_build / "CMakeCache.txt").read_text()
    found = re.findall(r"^((?:Python_EXECUTABLE|CMAKE_PREFIX_PATH):.*)$", cache, re.MULTILINE)
    settings = [
        *found,
        "CMAKE_BUILD_TYPE=None",
        "CMAKE_CXX_COMPILER=clang++-22",
        f"CMAKE_CXX_FLAGS={FLAGS} {CHECKS}",
        "KETTLE_BUILD_FUZZERS=ON",
    ]
    subprocess.run(["cmake", "-B", BUILD, "-GNinja", *(f"-D{s}" for s in settings)], check=True)
    subprocess.run(["ninja", "-C", BUILD, *(f"fuzz_{parser}" for parser in parsers)], check=True)


def survives(parser, seconds):
    corpus = BUILD / "corpus" / parser
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds()[parser]):
        (corpus / f"seed-{number}").write_bytes(seed)
    options = [f"-max_total_time={seconds}", "-timeout=20", f"-artifact_prefix={corpus}-"]
    program = BUILD / f"tests/fuzz/fuzz_{parser}"
    run = subprocess.run([program, *options, corpus], capture_output=True, errors="replace")
    lines = run.stderr.splitlines()
    print(f"{parser}:", *lines[-40 if run.returncode else -1 :], sep=os.linesep, flush=True)
    return run.returncode == 0


def main(usual_build, seconds="600", *parsers):
    parsers = parsers or seeds()
    build(parsers, Path(usual_build))
    failed = [parser for parser in parsers if not survives(parser, seconds)]
    sys.exit(f"these failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main(*sys.argv[1:])
