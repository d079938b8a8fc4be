"""Writes runs straight into a history, for tests that need exact scores and times, or many runs."""

import ctypes
import datetime
import json
import sqlite3

from kettle_testing import KettleTest

START = datetime.datetime(2026, 3, 1, 9, tzinfo=datetime.timezone.utc)

# What would end the element, attribute, string or comment that it was put in.
MARKUP = "</script><!--<script>\"'></title></option></pre><img src=x onerror=document.title=1>&lt;"


class Digest(ctypes.Structure):
    _fields_ = (("low", ctypes.c_uint64), ("high", ctypes.c_uint64))


# The library that Kettle itself links.
XXH3_128 = ctypes.CDLL("libxxhash.so.0").XXH3_128bits
XXH3_128.argtypes, XXH3_128.restype = (ctypes.c_char_p, ctypes.c_size_t), Digest


def source_hash(content):
    digest = XXH3_128(content, len(content))
    return f"xxh128:{digest.high:016x}{digest.low:016x}"


def result_with(case_seconds):
    flat = {}
    for i, (line, seconds) in enumerate(case_seconds.items()):
        fields = {"spec": line, "mean": seconds * 1e9, "err": seconds * 1e7}
        flat |= {f"benchmark.{i}.{key}": str(value) for key, value in fields.items()}
    return json.dumps({"runs": {"benchmark": {"run": {"result": flat}}}})


class HistoryTest(KettleTest):
    def setUp(self):
        super().setUp()
        self.environment = {**self.environment, "KETTLE_DATA_DIR": str(self.folder / "data")}
        self.kettle("log")  # Makes the tables.
        self.database = sqlite3.connect(self.folder / "data/history.sqlite")
        self.addCleanup(self.database.close)
        self.count = 0

    def run_plain(self, *arguments, **options):
        self.database.commit()
        return self.kettle(*arguments, with_json=False, **options)

    def add_run(self, score, source="", *, others=None, case_seconds=None, **columns):
        """A score of None is a failure. `columns` are those of the table `runs`."""
        self.count += 1
        path = columns.get("path", "/kernels/k.py")
        files = {
            path: source,
            **{f"/kernels/{name}": text for name, text in (others or {}).items()},
        }
        hashes = []
        for name, text in files.items():
            content = text.encode() if isinstance(text, str) else text
            hashes.append(source_hash(content))
            self.insert("sources", hash=hashes[-1], bytes=content)
            self.insert("files", run=self.count, path=name, hash=hashes[-1])
        self.insert("results", run=self.count, json=result_with(case_seconds or {"n: 1": 1}))
        usual = {
            "time": (START + datetime.timedelta(minutes=self.count)).isoformat(),
            "command": "benchmark",
            "file": "k.py",
            "source_hash": hashes[0],
            "device": "cuda:0",
            "verdict": "pass" if score else "fail",
            "score_s": score,
            "score_err_s": score and score / 100,
            "note": "",
            "board": "matmul_v2",
            "device_kind": "NVIDIA H100",
            "cases": "some" if score else "",
            "path": path,
            "task": "",
            "bundle": " ".join(hashes),
            "has_board_cases": True,
            "can_be_best": bool(score),
            "disqualifies": False,
        }
        self.insert("runs", id=self.count, **usual | columns)

    def insert(self, table, **columns):
        places = ", ".join("?" * len(columns))
        statement = f"INSERT OR IGNORE INTO {table} ({', '.join(columns)}) VALUES ({places})"
        self.database.execute(statement, list(columns.values()))

    def page(self, *options, **keywords):
        self.run_plain("log", "--html=page.html", *options, **keywords)
        return (self.folder / "page.html").read_text()
