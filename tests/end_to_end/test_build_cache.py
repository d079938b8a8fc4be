"""A cached build gives the verdict of a fresh one."""

import os
import random
import shutil
import tempfile
import unittest

from kettle_testing import (
    HAS_NVCC,
    NATIVE_RIGHT,
    RIGHT,
    SMALL,
    KettleTest,
    native_kernel,
    python_kernel,
)

# Each header can be in any of these, and the first hides the rest.
FOLDERS = ("first", "second", "second/nested")
HEADERS = ("scale.h", "optional.h", "other.h", "spare.h")
INCLUDES = """
#include <scale.h>
#if __has_include(<optional.h>)
#include <optional.h>
#endif
"""
SHOW = f"""
#include <cstdio>
int other();
extern "C" void show() {{ std::printf("%d %d\\n", 0 {INCLUDES}, other()); std::fflush(stdout); }}
"""
OTHER = 'int other() { return 0\n#include "other.h"\n; }\n'

NATIVE = native_kernel(
    "show();" + NATIVE_RIGHT,
    header="// kettle: c++ -Ifirst -Isecond -Isecond/nested kettle-source-folder/other.cpp\n"
    + SHOW,
)


def inline_kernel(more=""):
    """Without torch's headers, so that a build takes a second."""
    header = f"""
import ctypes
from torch.utils.cpp_extension import load_inline
path = load_inline("shown", [{SHOW!r}, open("other.cpp").read()],
    extra_include_paths={list(FOLDERS)}, no_implicit_headers=True, is_python_module=False, {more})
ctypes.CDLL(path).show()
"""
    return python_kernel(RIGHT, header)


class Trees(KettleTest):
    def setUp(self):
        super().setUp()
        self.write("other.cpp", OTHER)
        self.write("second/scale.h", "+ 1000\n")
        self.write("second/other.h", "+ 2000\n")

    def shown(self, file, *arguments, **options):
        run = self.kettle("test", file, *SMALL, *arguments, expect=None, **options)
        return run.code, (run.phase() or {}).get("stdout", "").strip() if run.code == 0 else ""

    def build_times(self, pattern):
        return sorted(path.stat().st_ctime_ns for path in self.state.rglob(pattern))

    def shown_afresh(self, file):
        with tempfile.TemporaryDirectory() as cache:
            return self.shown(file, env={"KETTLE_CACHE_DIR": cache})

    def edit_at_random(self, chance):
        """Every header has the same size, and most edits leave an old time."""
        existing = sorted(self.folder.glob("*/**/*.h"))
        place = self.folder / chance.choice(FOLDERS) / chance.choice(HEADERS)
        kind = chance.choice(["write", "write", "rewrite", "rename", "delete", "touch", "link"])
        old = chance.choice(existing) if existing else place
        place.parent.mkdir(parents=True, exist_ok=True)
        if kind == "write" or not old.exists():
            place.unlink(missing_ok=True)
            place.write_text(f"+ {chance.randrange(1000, 10000)}\n")
            os.utime(place, (1e9, 1e9))
        elif kind == "rewrite":
            times = old.stat()
            old.write_text(f"+ {chance.randrange(1000, 10000)}\n")
            os.utime(old, ns=(times.st_atime_ns, times.st_mtime_ns))
        elif kind == "rename":
            old.rename(place)
        elif kind == "delete":
            old.unlink()
        elif kind == "touch":
            old.touch()
        elif place != old.resolve():
            target = old.resolve()
            place.unlink(missing_ok=True)
            place.symlink_to(target)
        for needed in "scale.h", "other.h":  # So that most trees build.
            fallback = self.folder / FOLDERS[-1] / needed
            if chance.random() < 0.7 and not os.path.lexists(fallback):
                self.write(fallback, "+ 3000\n")

    def expect_fresh_verdicts(self, file, seed, rounds):
        chance, seen = random.Random(seed), set()
        for number in range(rounds):
            cached = self.shown(file)
            self.assertEqual(cached, self.shown_afresh(file), f"after {number} edits")
            seen.add(cached)
            self.edit_at_random(chance)
        self.assertGreater(len(seen), 3)

    def test_random_edits_to_a_native_tree(self):
        self.expect_fresh_verdicts(self.write("k.cpp", NATIVE), seed=1, rounds=16)

    def test_random_edits_to_a_load_inline_tree(self):
        self.expect_fresh_verdicts(self.write("k.py", inline_kernel()), seed=2, rounds=16)

    def expect_each_kind_of_edit_seen(self, file):
        self.write("older.h", "+ 4000\n")
        os.utime(self.folder / "older.h", (1e9, 1e9))
        self.assertEqual(self.shown(file), (0, "1000 2000"))
        (self.folder / "older.h").rename(self.folder / "second/scale.h")
        self.assertEqual(self.shown(file), (0, "4000 2000"))
        self.write("second/optional.h", "+ 1\n")
        self.assertEqual(self.shown(file), (0, "4001 2000"))
        self.write("first/other.h", "+ 5000\n")
        self.assertEqual(self.shown(file), (0, "4001 5000"))

    def test_a_native_build_sees_an_older_a_newly_found_and_a_hiding_header(self):
        self.expect_each_kind_of_edit_seen(self.write("k.cpp", NATIVE))

    def test_so_does_load_inline(self):
        self.expect_each_kind_of_edit_seen(self.write("k.py", inline_kernel()))

    def test_so_does_load_inline_in_a_folder_of_its_own_choice(self):
        self.write("own/notes", "mine")
        self.expect_each_kind_of_edit_seen(
            self.write("k.py", inline_kernel('build_directory="own"'))
        )
        self.assertEqual((self.folder / "own/notes").read_text(), "mine")

    def test_an_unchanged_or_only_touched_tree_is_not_built_again(self):
        self.kettle("test", self.write("k.cpp", NATIVE), *SMALL)
        self.kettle("test", self.write("k.py", inline_kernel()), *SMALL)
        before = self.build_times("*.so")
        (self.folder / "second/scale.h").touch()
        self.write("second/unrelated.h", "")
        for file in "k.cpp", "k.py":
            self.kettle("test", file, *SMALL)
        self.assertEqual(self.build_times("*.so"), before)

    def test_a_variable_that_the_compiler_reads_counts(self):
        file = self.write("k.cpp", NATIVE)
        self.write("system/optional.h", "+ 7\n")
        self.assertEqual(self.shown(file), (0, "1000 2000"))
        found = self.shown(file, env={"CPLUS_INCLUDE_PATH": str(self.folder / "system")})
        self.assertEqual(found, (0, "1007 2000"))

    @unittest.skipUnless(HAS_NVCC, "needs nvcc")
    def test_nvcc_is_watched_too(self):
        self.write("k.cu", native_kernel(header='#if __has_include("new.h")\n#error found\n#endif'))
        for is_cached in False, True:
            run = self.kettle("test", "k.cu", expect=4)
            self.assertEqual(run.result["runs"]["test"]["compilation"]["cached"], is_cached)
        self.write("new.h", "")
        self.assertIn("found", self.kettle("test", "k.cu", expect=1).result["error"])

    def test_a_packed_file_builds_in_the_cache_and_is_checked_and_evicted_there(self):
        header = "#if __has_include(<board.h>)\n#error found\n#endif"
        self.kettle("pack", self.write("k.cpp", native_kernel(header=header)), "--no-verify")
        cache = self.folder / "cache"
        env = {"KETTLE_CACHE_DIR": str(cache), "CPLUS_INCLUDE_PATH": str(self.folder / "first")}
        self.kettle("test", "submission.py", *SMALL, env=env)
        first = self.build_times("built.so")
        self.kettle("test", "submission.py", *SMALL, env=env)
        self.assertEqual((self.build_times("built.so"), len(first)), (first, 1))

        self.write("first/board.h", "")
        self.kettle("test", "submission.py", *SMALL, env=env, expect=1)
        shutil.rmtree(cache)
        self.kettle("test", "submission.py", *SMALL, env={"KETTLE_CACHE_MIB": "0"})
        self.assertEqual(self.build_times("built.so"), [])


if __name__ == "__main__":
    unittest.main()
