"""Opens the pages in Chromium, from files, and works the diff picker."""

import html
import itertools
import json
import os
import random
import re
import shutil
import subprocess
import sys
import unittest

from kettle_testing import SMALL, python_kernel
from written_history import MARKUP, HistoryTest

CHROMIUM = shutil.which("chromium")

# The page under test is untouched in a frame, under its own policy. This one acts as its reader.
READER = """<!doctype html><meta charset="utf-8"><pre id="answer"></pre><script>
function read(page) {
  const all = (selector, from = page) => [...from.querySelectorAll(selector)];
  const texts = (selector, from) => all(selector, from).map((found) => found.textContent);
  const pick = (from, to, section = all("section[id]")[0]) => {
    for (const [name, run] of Object.entries({from, to})) {
      const select = section.querySelector(`select[name=${name}]`);
      select.value = run;
      select.dispatchEvent(new Event("change", {bubbles: true}));
    }
    return texts(".diff :is(h3, p, pre > *)", section);
  };
  const elements = () => all("*").flatMap((e) => [e.localName, ...e.getAttributeNames()]);
  document.getElementById("answer").textContent = JSON.stringify(QUESTION);
}
</script><iframe SANDBOX src="page.html" onload="read(this.contentDocument)"></iframe>"""

SHOWN_DIFF = 'texts(".diff :is(h3, p, pre > *)")'


def patched(lines, diff):
    """Applies a unified diff, and checks its context and its line numbers."""
    made, at = [], 0
    for line in diff:
        if header := re.fullmatch(r"@@ -(\d+)(,\d+)? \+(\d+)(,\d+)? @@", line):
            start = int(header[1]) - (header[2] != ",0")
            made, at = made + lines[at:start], start
            assert len(made) == int(header[3]) - (header[4] != ",0"), line
            continue
        if line[0] != "+":
            assert lines[at] == line[1:], line
            at += 1
        if line[0] != "-":
            made.append(line[1:])
    return made + lines[at:]


def fewest_edits(old, new):
    common = [0] * (len(new) + 1)
    for line in old:
        above, common = common, [0]
        for i, other in enumerate(new):
            common.append(above[i] + 1 if line == other else max(above[i + 1], common[i]))
    return len(old) + len(new) - 2 * common[-1]


class Browser(HistoryTest):
    def ask(self, question, *, script=True, dark=False):
        """The value of a JavaScript expression about page.html."""
        sandbox = "" if script else 'sandbox="allow-same-origin"'
        self.write("reader.html", READER.replace("SANDBOX", sandbox).replace("QUESTION", question))
        done = subprocess.run(
            [
                CHROMIUM,
                "--headless",
                "--no-sandbox",  # Its sandbox does not start as root, or in most containers.
                "--disable-gpu",
                "--disable-background-networking",
                "--no-proxy-server",
                "--host-resolver-rules=MAP * ~NOTFOUND",
                "--allow-file-access-from-files",
                "--enable-logging=stderr",
                f"--blink-settings=preferredColorScheme={int(not dark)}",
                f"--user-data-dir={self.state}/chromium",
                "--dump-dom",
                (self.folder / "reader.html").as_uri(),
            ],
            env={**os.environ, "HOME": str(self.state)},
            capture_output=True,
            text=True,
            timeout=120,
        )
        if script:  # An uncaught error, and anything that the page's policy blocks.
            self.assertNotIn(":CONSOLE", done.stderr)
        answer = re.search('<pre id="answer">(.+?)</pre>', done.stdout, re.DOTALL)
        self.assertTrue(answer, done.stderr)
        return json.loads(html.unescape(answer[1]))

    def test_it_opens_on_the_best_against_the_latest_with_or_without_script(self):
        lines = [f"line {i}" for i in range(40)]
        self.add_run(2e-3, "old")
        self.add_run(1e-3, "\n".join(lines), others={"same.h": "1", "gone.h": "2\n"})
        lines[0], lines[7], lines[15] = "first", "near", "far"
        self.add_run(
            3e-3, "\n".join(lines[:-1]), others={"same.h": "1", "a/new.h": "3"}, file="j.py"
        )
        self.page()
        state = f'[{SHOWN_DIFF}, all("select").map((s) => s.checkVisibility() && s.value)]'
        diff, picked = self.ask(state)
        self.assertEqual(picked, ["2", "3"])
        self.assertEqual(
            diff[:4], ["From run 2 to run 3", "k.py → j.py", "@@ -1,11 +1,11 @@", "-line 0"]
        )
        self.assertEqual(
            diff[-6:], ["a/new.h", "@@ -0,0 +1 @@", "+3", "gone.h", "@@ -1 +0,0 @@", "-2"]
        )
        self.assertEqual(self.ask(state, script=False), [diff, [False, False]])

    def test_any_two_runs_give_a_shortest_diff_between_their_sources(self):
        chance, sources = random.Random(1), [[]]
        for _ in range(19):
            lines = list(chance.choice(sources[-3:]))
            for _ in range(chance.randint(1, 5)):
                at = chance.randint(0, len(lines))
                new = [
                    chance.choice(["", "}", str(chance.random())])
                    for _ in range(chance.randrange(7))
                ]
                lines[at : at + chance.randrange(4)] = new
            sources.append(lines)
        for i, lines in enumerate(sources):
            self.add_run(1e-3, "".join(f"{line}\n" for line in lines), path=f"/kernels/{i % 3}.py")
        self.page()
        pairs = list(itertools.product(range(1, len(sources) + 1), repeat=2))
        diffs = self.ask(f"{json.dumps(pairs)}.map(([from, to]) => pick(from, to))")
        for (first, second), (title, _, *diff) in zip(pairs, diffs, strict=True):
            old, new = sources[first - 1], sources[second - 1]
            self.assertEqual(title, f"From run {first} to run {second}")
            self.assertEqual(patched(old, diff), new)
            self.assertEqual(sum(line[0] in "+-" for line in diff), fewest_edits(old, new))

    def test_each_section_has_its_own_picker_and_says_when_it_gives_up(self):
        for text in "a\nb\n", "a\r\nb":
            self.add_run(1e-3, text, board="sort_v2")
        for word in "old", "new":
            self.add_run(1e-3, "".join(f"{word} {i}\n" for i in range(11_000)))
        self.page()
        rewritten, endings, options = self.ask(
            '[pick(3, 4), pick(1, 2, all("section[id]")[1]), all("option").map((o) => o.value)]'
        )
        self.assertEqual(options, list("43432121"))
        self.assertEqual(endings[-1], "No line differs, but for line endings.")
        self.assertEqual(
            rewritten[-2:],
            [
                "Over 5000 lines differ, so all are shown as replaced.",
                "Left out: all past 20000 lines.",
            ],
        )

    def test_notes_names_and_sources_stay_text(self):
        name = MARKUP.replace("/", "")
        self.add_run(2e-3, "plain\n", note=MARKUP)
        self.add_run(None, "plain\n", note=MARKUP, verdict=MARKUP, command=MARKUP, time=MARKUP)
        self.add_run(
            1e-3,
            MARKUP.encode() + b"\r\n\x1b[0m \xff\xc3 \r \xe2\x80\xa8 ]]> ${1}\r\n",
            others={name: b"\0binary"},
            case_seconds={MARKUP: 1, "n: 1": 1},
            file=MARKUP,
            note=MARKUP.encode() + b"\r\n\x1b \xff",
        )
        self.add_run(1e-3, board=MARKUP, device_kind=MARKUP)
        self.page()
        question = (
            f'[{SHOWN_DIFF}, texts(".runs td"), texts("h1"), elements(), page.title,'
            ' all("script").length]'
        )
        for script in True, False:
            diff, cells, headings, elements, title, scripts = self.ask(question, script=script)
            self.assertEqual(diff[1], f"k.py → {MARKUP}")
            self.assertEqual(diff[4:7], [f"+{MARKUP}", "+␛[0m \\xff\\xc3 ␍ \u2028 ]]> ${1}", name])
            self.assertIn("a binary file of 7 bytes", diff[-1])
            self.assertLessEqual({MARKUP, f"{MARKUP}\n? ?"}, set(cells))
            self.assertIn(f"{MARKUP} on {MARKUP}", headings)
            self.assertFalse({"img", "src", "onerror"} & set(elements))
            self.assertEqual((title, scripts), ("Kettle", 2))
        self.assertIn(f"run 1 · 2000 ± 20.0 µs · {MARKUP[:60]}", self.ask('texts("option")'))

    def test_a_ranking_keeps_text_as_text_and_links_to_each_result(self):
        file = self.write(os.fsdecode(b"<img src=x>\xff.py"), python_kernel())
        for note in MARKUP[:70], b"\xff\r\n<b>":
            self.run_plain("benchmark", file, *SMALL, "--budget=0.02", "--note", note)
        self.run_plain("report", "run:1", "run:2", "-o", "page.html")
        links, elements = self.ask(
            '[all("a").map((a) => [a.textContent, texts(a.hash + " h1")[0]]), elements()]'
        )
        titles = [f"<img src=x>\ufffd.py · {note}" for note in (MARKUP[:70], "? <b>")]
        self.assertCountEqual(links, [[title, f"pass {title}"] for title in titles])
        self.assertFalse({"img", "src", "onerror", "script"} & set(elements))

    def test_it_follows_the_browsers_theme(self):
        self.add_run(1e-3)
        self.page()
        colour = "getComputedStyle(page.body).backgroundColor"
        self.assertEqual(
            [self.ask(colour, dark=dark) for dark in (False, True)],
            ["rgb(255, 255, 255)", "rgb(13, 17, 23)"],
        )


if __name__ == "__main__":
    if not CHROMIUM:
        print("skipped: this needs chromium")
        sys.exit(77)
    unittest.main()
