#pragma once

namespace kettle {

inline constexpr const char* html_style = R"(
:root { color-scheme: light dark; --page: #fff; --text: #1c2128; --dim: #59636e; --rule: #d8dee4;
  --good: #1a7f37; --bad: #cf222e; --caution: #9a6700; --s0: #0969da; --s1: #bc4c00; --s2: #8250df;
  --s3: #1b7c83; --s4: #bf3989; }
@media (prefers-color-scheme: dark) {
  :root { --page: #0d1117; --text: #e6edf3; --dim: #9198a1; --rule: #30363d; --good: #3fb950;
    --bad: #ff7b72; --caution: #d29922; --s0: #58a6ff; --s1: #f0883e; --s2: #bc8cff; --s3: #39c5cf;
    --s4: #f778ba; }
}
body { background: var(--page); color: var(--text); font: 15px/1.5 system-ui, sans-serif;
  max-width: 800px; margin: 1.5em auto; padding: 0 1em; overflow-wrap: anywhere; }
section + section { border-top: 1px solid var(--rule); margin-top: 2em; }
h1 { font-size: 1.4em; margin-bottom: 0; } h2 { font-size: 1.05em; margin: 1.5em 0 .4em; }
p { margin: .3em 0; } pre { overflow-x: auto; margin: .4em 0; font-size: 13px; line-height: 1.2; }
table { border-collapse: collapse; margin-bottom: 1em; font-variant-numeric: tabular-nums; }
th, td { padding: .25em .8em; text-align: left; border-bottom: 1px solid var(--rule); }
th { color: var(--dim); font-weight: 500; } th, td:first-child { overflow-wrap: break-word; }
td:not(:first-child, :last-child), .heat td { white-space: nowrap; }
.heat { display: block; overflow-x: auto; }
.heat td { background: color-mix(in srgb, var(--s0) var(--heat, 0%), var(--page)); }
.finding { border-left: 3px solid; padding-left: .8em; margin: .8em 0; }
.finding p, .finding pre { color: var(--text); }
.pass, .faster { color: var(--good); } .dim, .note, .same, .baseline { color: var(--dim); }
.fail, .error, .timeout, .refused, .slower, .failed { color: var(--bad); }
.warning, .risky, .not-run, .unclear { color: var(--caution); }
.s0 { color: var(--s0); } .s1 { color: var(--s1); } .s2 { color: var(--s2); }
.s3 { color: var(--s3); } .s4 { color: var(--s4); }
svg { width: 100%; fill: currentColor; font-size: 13px; }
svg text { paint-order: stroke; stroke: var(--page); stroke-width: 4; }
line { stroke: currentColor; stroke-width: 2; } line.interval { stroke-width: 3; }
line.grid { stroke: var(--rule); stroke-width: 1; } .band { fill: var(--rule); opacity: .6; }
line.one { stroke: var(--dim); stroke-width: 1.5; stroke-dasharray: 5 4; }
a { color: var(--s0); text-decoration: none; } a:hover { text-decoration: underline; }
summary { cursor: pointer; color: var(--dim); } h3 { font-size: .9em; margin: .8em 0 0; }
.ranking td:nth-child(2) { white-space: normal; min-width: 12em; }
.ranking th, .ranking td:last-child { white-space: nowrap; } .ranking table, .runs table { width: 100%; }
.ranking { overflow-x: auto; } .ranking th, .ranking td { padding: .25em .6em; }
body:has(.runs) { max-width: 1040px; }
.runs { max-height: 32em; overflow: auto; font-size: 13px; border: 1px solid var(--rule);
  border-radius: 6px; }
.runs table { table-layout: fixed; min-width: 900px; margin: 0; }
.runs th { position: sticky; top: 0; background: var(--page); }
.runs th, .runs td { padding: .25em .5em; vertical-align: top; }
.runs td:nth-child(7) { direction: rtl; overflow: hidden; text-overflow: ellipsis; }
.runs td:last-child { white-space: pre-wrap; }
.runs .best { background: color-mix(in srgb, var(--good) 14%, var(--page)); }
.trends { display: grid; grid-template-columns: repeat(auto-fill, minmax(300px, 1fr)); gap: .6em 1.5em; }
.trends figure { margin: 0; font-size: 13px; align-self: end; }
path { fill: none; stroke: currentColor; pointer-events: none; }
path.step { color: var(--good); stroke-width: 2; }
path.errors { opacity: .5; } path.dots { stroke-width: 4; stroke-linecap: round; opacity: .7; }
path.pauses { color: var(--dim); stroke-dasharray: 2 4; opacity: .5; }
circle.never { fill: var(--page); stroke: var(--dim); stroke-width: 1.5; }
.legend { font-size: 13px; } .legend > span { margin-right: 1.2em; white-space: nowrap; }
.picker:not([hidden]) { display: flex; flex-wrap: wrap; gap: .4em 1.5em; margin: .5em 0; }
.picker label { display: flex; gap: .5em; align-items: baseline; flex: 1 1 18em; min-width: 0; white-space: nowrap; }
.picker select { font: inherit; font-size: 13px; flex: 1; width: 0; padding: .25em; }
.diff pre { border: 1px solid var(--rule); border-radius: 6px; max-height: 42em; overflow: auto;
  line-height: 1.4; tab-size: 4; white-space: pre-wrap; }
.diff pre > * { display: block; padding: 0 .6em; text-decoration: none; }
.diff ins { background: color-mix(in srgb, var(--good) 18%, var(--page)); }
.diff del { background: color-mix(in srgb, var(--bad) 16%, var(--page)); }
.diff .hunk { color: var(--dim); background: color-mix(in srgb, var(--s0) 10%, var(--page)); }
)";

}  // namespace kettle
