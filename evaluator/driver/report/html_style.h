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
)";

}  // namespace kettle
