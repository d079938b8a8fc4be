// Shows the diff between any two runs of a section. source_store.h describes the data, and
// source_diff.cpp draws the same elements. A user's text only ever becomes `textContent`.
"use strict";

const CONTEXT_LINES = 3;
// The search keeps half the square of this many numbers.
const MAX_EDITS = 5000;
const MAX_SHOWN_LINES = 20000;
const stored = JSON.parse(document.getElementById("files").textContent);

function element(tag, text = "", className = "") {
  const made = document.createElement(tag);
  made.textContent = text;
  if (className) made.className = className;
  return made;
}

// No index is a file that the run did not have.
function linesOf(index = -1) {
  const chain = [];
  for (let at = index; at >= 0; at = stored.sources[at][0]) chain.push(stored.sources[at]);
  return chain.reduceRight((base, [, ...steps]) => {
    const lines = [];
    for (const step of steps) {
      if (typeof step === "string") lines.push(step);
      else for (let i = 0; i < step[1]; i++) lines.push(base[step[0] + i]);
    }
    return lines;
  }, []);
}

// One of " ", "-" and "+" for each line of a shortest diff, or null past MAX_EDITS. From Myers,
// "An O(ND) Difference Algorithm": reach[d][i] is how far into `a` d edits get, i of them removals.
function shortestEdit(a, b) {
  const reach = [];
  const endsInAddition = (d, i) => i === 0 || (i < d && reach[d - 1][i - 1] < reach[d - 1][i]);
  const start = (d, i) => (endsInAddition(d, i) ? reach[d - 1][i] : reach[d - 1][i - 1] + 1);
  const traceBack = (d, i) => {
    let marks = "";
    for (; d > 0; d--) {
      const isAddition = endsInAddition(d, i);
      marks = (isAddition ? "+" : "-") + " ".repeat(reach[d][i] - start(d, i)) + marks;
      if (!isAddition) i--;
    }
    return " ".repeat(reach[0][0]) + marks;
  };
  for (let d = 0; d <= MAX_EDITS; d++) {
    reach.push(new Int32Array(d + 1));
    for (let i = 0; i <= d; i++) {
      let x = d === 0 ? 0 : start(d, i);
      let y = x + d - 2 * i;
      while (x < a.length && y < b.length && a[x] === b[y]) x++, y++;
      reach[d][i] = x;
      if (x >= a.length && y >= b.length) return traceBack(d, i);
    }
  }
  return null;
}

// The lines of a unified diff.
function unified(a, b, marks) {
  const lines = [];
  const range = (first, count) => (count === 1 ? first + 1 : `${first + Math.sign(count)},${count}`);
  const nearChanges = new RegExp(`[-+]+(?: {1,${2 * CONTEXT_LINES}}[-+]+)*`, "g");
  let [at, x, y] = [0, 0, 0];
  for (const { 0: changes, index } of marks.matchAll(nearChanges)) {
    const skipped = Math.max(index - CONTEXT_LINES, 0) - at;
    const [firstX, firstY, header] = [(x += skipped), (y += skipped), lines.push("") - 1];
    const end = Math.min(index + changes.length + CONTEXT_LINES, marks.length);
    for (at += skipped; at < end; at++) {
      lines.push(marks[at] + (marks[at] === "+" ? b[y] : a[x]));
      if (marks[at] !== "+") x++;
      if (marks[at] !== "-") y++;
    }
    lines[header] = `@@ -${range(firstX, x - firstX)} +${range(firstY, y - firstY)} @@`;
  }
  return lines;
}

function fileDiff(a, b) {
  const marks = shortestEdit(a, b);
  const lines = unified(a, b, marks ?? "-".repeat(a.length) + "+".repeat(b.length));
  if (!lines.length) return [element("p", "No line differs, but for line endings.", "dim")];
  const parts = [element("pre")];
  for (const line of lines.slice(0, MAX_SHOWN_LINES)) {
    const tag = { "+": "ins", "-": "del" }[line[0]] ?? "span";
    parts[0].append(element(tag, line, line[0] === "@" ? "hunk" : ""));
  }
  const warn = (text) => parts.push(element("p", text, "warning"));
  if (marks === null) warn(`Over ${MAX_EDITS} lines differ, so all are shown as replaced.`);
  if (lines.length > MAX_SHOWN_LINES) warn(`Left out: all past ${MAX_SHOWN_LINES} lines.`);
  return parts;
}

function runOf(row) {
  const [id, , , verdict, score, , file, note] = Array.from(row.cells, (cell) => cell.textContent);
  const name = `run ${id}${row.className === "best" ? ", the best" : ""}`;
  const label = [name, score || verdict, note.slice(0, 60)].filter(Boolean).join(" · ");
  return { id, file, label, ...row.dataset };
}

function runsDiff(from, to) {
  const [older, newer] = [from, to].map(
    (run) => new Map([["", Number(run.source)], ...stored.others[run.others]]),
  );
  const submission = from.file === to.file ? to.file : `${from.file} → ${to.file}`;
  const parts = [...new Set([...older.keys(), ...newer.keys()])]
    .sort()
    .filter((name) => older.get(name) !== newer.get(name))
    .flatMap((name) => [
      element("h3", name || submission),
      ...fileDiff(linesOf(older.get(name)), linesOf(newer.get(name))),
    ]);
  if (!parts.length) parts.push(element("p", "Their files are the same.", "dim"));
  return [element("p", `From run ${from.id} to run ${to.id}`), ...parts];
}

for (const picker of document.querySelectorAll(".picker")) {
  const section = picker.closest("section");
  const runs = Array.from(section.querySelectorAll("tr[data-source]"), runOf);
  if (runs.length < 2) continue;
  const selects = [...picker.querySelectorAll("select")];
  for (const select of selects) {
    const options = document.createDocumentFragment();
    for (const run of runs) options.append(new Option(run.label, run.id));
    select.append(options);
    select.selectedIndex = Math.max(runs.findIndex((run) => run.id === select.dataset.first), 0);
  }
  const show = () => {
    const [from, to] = selects.map((select) => runs[select.selectedIndex]);
    section.querySelector(".diff").replaceChildren(...runsDiff(from, to));
  };
  picker.addEventListener("change", show);
  picker.hidden = false;
  show();
}
