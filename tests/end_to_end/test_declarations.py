"""The quick build's readers of C++ and PTX."""

import random
import sys
import unittest

from kettle_testing import ROOT

sys.path.insert(0, str(ROOT / "evaluator/worker/python"))

from kettle_host.quick_build import directives, ptx
from kettle_host.quick_build.declarations import Kind, parse, tokens_of
from kettle_host.quick_build.tools import SteppedAside

DECLARED = [
    ("int f(int a) { return a; }", Kind.FUNCTION, "f"),
    ("template <class T, int n = 3> std::vector<std::pair<T, T>> f(T);", Kind.FUNCTION, "f"),
    ("template <int n, enable_if_t<n < 3, int> = 0> void f() { g(); }", Kind.FUNCTION, ""),
    ("template <> void f<int>(int) {}", Kind.FUNCTION, "f"),
    ("__attribute__((global)) void __attribute__((launch_bounds(64))) k() {}", Kind.FUNCTION, "k"),
    ("A::A() : x{1}, y(2) { }", Kind.FUNCTION, "A"),
    ("bool operator()(A a) const { return '}'; }", Kind.FUNCTION, ""),
    ("int (max)(int, int);", Kind.FUNCTION, "max"),
    ("struct alignas(16) A final : B, C<decltype(f())> { int x; };", Kind.TYPE, "A"),
    ("typedef struct { int x; } A, *B;", Kind.TYPE, "A B"),
    ("typedef void (*Callback)(int);", Kind.TYPE, "Callback"),
    ("enum Mode : int { fast = 1, slow };", Kind.TYPE, "Mode fast slow"),
    ("enum class Mode { fast };", Kind.TYPE, "Mode"),
    ("template <class T> using A = B<T>;", Kind.TYPE, "A"),
    ("constexpr int a = b < c, d[2] = {1'000, 2};", Kind.VARIABLE, "a d"),
    ('auto a = [](int) { return R"x(")})x"; };', Kind.VARIABLE, "a"),
    ("struct A { int x; } a;", Kind.VARIABLE, "A a"),
    ("namespace cg = cooperative_groups;", Kind.USING, "cg"),
    ("using std::min;", Kind.USING, "min"),
    ('static_assert(a < b, ";");', Kind.ASSERTION, ""),
]


class Declarations(unittest.TestCase):
    def test_each_has_its_kind_and_names_in_any_company(self):
        chance = random.Random(1)
        for _ in range(200):
            chosen = chance.choices(DECLARED, k=4)
            text = "namespace a::b { inline namespace v1 {" + "\n".join(c[0] for c in chosen) + "}}"
            found = [d for d in parse(text) if d.kind is not Kind.STRUCTURE]
            self.assertEqual(
                [(text[d.start : d.end], d.kind, " ".join(sorted(d.names))) for d in found], chosen
            )
            self.assertEqual({d.scope for d in found}, {("a", "b")})

    def test_any_text_is_refused_or_has_no_token_lost(self):
        chance = random.Random(2)
        words = [token for text, *_ in DECLARED for token in tokens_of(text)]
        for _ in range(20000):
            text = " ".join(chance.choices(words, k=chance.randrange(9)))
            try:
                kept = [token for declaration in parse(text) for token in declaration.tokens]
            except SteppedAside:
                continue
            self.assertEqual(*([t for t in each if t != ";"] for each in (kept, tokens_of(text))))


class Directives(unittest.TestCase):
    TEXT = (
        '#define A \\\r\n 1\r\n// #include <no>\nauto s = R"(\n#include <no>\n)";\n'
        "#pragma unroll\n#if A\n  # include <yes> /* two\nlines */\n#endif\n#define B\n"
    )

    def test_a_preamble_has_what_can_reach_a_header_and_no_more(self):
        preamble = directives.Source(self.TEXT).preamble()
        for word, count in ("define", 1), ("<no>", 0), ("<yes>", 1), ("unroll", 0), ("#endif", 1):
            self.assertEqual(preamble.count(word), count, word)

    def test_other_headers_move_no_line(self):
        replaced = directives.Source(self.TEXT).including(lambda number: f"{number}.h")
        self.assertEqual(replaced.count("\n"), self.TEXT.count("\n"))
        self.assertIn('#include "0.h"', replaced)


def entry(name, body):
    return f".visible .entry {name}(\n.param .u64 p\n)\n{{\n{body}\n}}\n"


class Ptx(unittest.TestCase):
    TEXT = ".global .align 1 .b8 $str[2] = {65, 0};\n"
    ASSEMBLY = "\t// begin inline asm\n{\nmov;\n}\n}\n\t// end inline asm"

    def test_only_the_edited_parts_are_replaced(self):
        library = entry("library", self.ASSEMBLY)
        whole = ptx.Module(".version 9.0\n" + self.TEXT + library + entry("own", "bra $L__BB1_1;"))
        self.assertIsNone(ptx.Module(entry("own", "bra $L__BB0_1;")).first_difference(whole))
        edited = ptx.Module(entry("own", "ret;"))
        self.assertEqual(edited.first_difference(whole), "own")
        self.assertEqual(
            whole.with_parts_of(edited),
            ".version 9.0\n" + self.TEXT + library + entry("own", "ret;"),
        )

    def test_a_string_that_a_library_shares_is_not(self):
        whole = ptx.Module(self.TEXT + entry("library", "mov.u64 %rd1, $str;"))
        with self.assertRaises(SteppedAside):
            whole.with_parts_of(ptx.Module(self.TEXT.replace("65", "66")))


if __name__ == "__main__":
    unittest.main()
