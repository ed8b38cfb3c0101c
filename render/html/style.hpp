#pragma once

#include <string_view>

namespace render {

// Of the status page and the reports alike. Bars and keys are drawn with borders, as printers drop backgrounds.
inline constexpr std::string_view page_style = R"(
:root { color-scheme: light dark; --page: #fff; --card: #f6f8fa; --text: #1f2328; --muted: #59636e; --rule: #d1d9e0;
  --good: #1a7f37; --warning: #8f5f00; --bad: #cf222e; --accent: #0969da; --before: #4c9be8; --after: #a34100 }
@media screen and (prefers-color-scheme: dark) {
  :root { --page: #0d1117; --card: #151b23; --text: #e6edf3; --muted: #9198a1; --rule: #3d444d;
    --good: #3fb950; --warning: #d29922; --bad: #f85149; --accent: #58a6ff; --before: #3b82d6; --after: #ffb454 }
}
html { background: var(--page); color: var(--text) }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h1 { font-size: 1.5rem; margin: 0 }
h2 { font-size: 1.15rem; margin: 2rem 0 .6rem; padding-bottom: .25rem; border-bottom: 1px solid var(--rule) }
h3 { font-size: 1rem; margin: 1.2rem 0 .2rem } summary { margin-top: 1rem; cursor: pointer } summary h3 { display: inline }
a { color: var(--accent) } p { margin: .4rem 0 } ul { margin: 0; padding-left: 1.3rem } dl, dd, figure { margin: 0 }
dt, .note { color: var(--muted) } dt { white-space: pre-wrap } .key { font-size: .85rem; margin-top: .6rem }
footer { margin-top: 2rem }
code { padding: .05rem .3rem; border: 1px solid var(--rule); border-radius: .3rem; background: var(--page); color: var(--text);
  font: .9em ui-monospace, monospace; box-decoration-break: clone; -webkit-box-decoration-break: clone }
dl { display: grid; grid-template-columns: 13rem 1fr; gap: .15rem 1rem }
dt:not(:empty), dt:not(:empty) + dd { margin-top: .35rem }
dd:has(.note) { display: grid; grid-template-columns: minmax(8rem, max-content) 1fr; column-gap: .6rem }
dd:has(.bar) { grid-template-columns: 3.2rem 4.2rem 1fr }
.bar { display: flex; align-items: start }
.bar i { margin-top: .45rem; min-width: 1px; border-top: .6rem solid var(--accent) }
.bar .kept { border-color: var(--rule) } .bar .added { border-color: var(--bad) } .bar .saved { border-color: var(--good) }
.good { color: var(--good) } .warning { color: var(--warning) } .bad { color: var(--bad); font-weight: 600 }

.answer { font-size: 1.15rem; margin-top: .8rem }
.cards { display: grid; grid-template-columns: repeat(auto-fit, minmax(9.5rem, 1fr)); gap: .7rem; margin: 1rem 0 .7rem }
.cards > *, .todo { padding: .7rem .9rem; background: var(--card); border: 1px solid var(--rule); border-radius: .5rem;
  color: inherit; text-decoration: none }
.cards b { display: block; font-size: 1.45rem; font-weight: 600; overflow-wrap: normal } .cards .note { font-size: .9rem; color: inherit }
.todo { border-left: .3rem solid var(--accent) } .todo h2, .notice h2 { margin: 0; padding: 0; border: 0 }
.todo dt { color: inherit; font-weight: 600 }
.notice, .stale { padding: .5rem .9rem; border: 2px solid var(--warning); border-radius: .5rem; background: var(--page) }
.stale { position: fixed; inset: auto .5rem .5rem; border-color: var(--bad); visibility: hidden; animation: show 0s 45s forwards }
@keyframes show { to { visibility: visible } } .refreshing .stale { animation: none } .stale.shown { visibility: visible }

.wide { overflow-x: auto; margin-top: 1rem } table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }
th, td { padding: .2rem .6rem; border-bottom: 1px solid var(--rule); overflow-wrap: normal }
tr > :first-child { padding-left: 0; overflow-wrap: anywhere; min-width: 6rem }
.left { text-align: left } .right { text-align: right }

.charts { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(20rem, 100%), 1fr)); gap: 1rem }
@media (min-width: 50rem) { .charts { grid-template-columns: 1fr 1fr } }
@media screen and (min-width: 62rem) {
  .tall td:first-child { min-width: 17rem } .tall td:nth-child(n + 2):nth-child(-n + 4) { min-width: 9rem }
}
figcaption { font-weight: 600; font-size: .9rem } .legend, figure p { font-size: .85rem }
.legend span { margin-right: .8rem; white-space: nowrap }
svg text { font-size: 12px; fill: var(--muted) } svg rect { fill: var(--rule); opacity: .5 }
svg path { fill: none; stroke: currentColor; stroke-linecap: round; stroke-linejoin: round }
.grid { color: var(--rule) } .before { color: var(--before) } .after { color: var(--after) }
.line { stroke-width: 2 } .before.line { stroke-dasharray: 5 4 } .level { stroke-dasharray: 1 3 }
.dots { stroke-width: .9 } .after.dots { fill: currentColor }
.legend i { display: inline-block; margin-right: .3rem; vertical-align: middle; box-sizing: border-box }
i.line { width: 1.4rem; border-top: 2px solid } i.before.line { border-top-style: dashed }
i.dots { width: 10px; height: 10px; border: 1.5px solid; border-radius: 50% } i.after.dots { border-width: 5px }

@media screen and (max-width: 40rem) {
  body { margin: 1rem auto } dl { grid-template-columns: 1fr; gap: 0 } dt:not(:empty) + dd { margin-top: 0 }
  dd:has(.bar) { grid-template-columns: 3rem 4.4rem 1fr } svg text { font-size: 14px }
  .cards { grid-template-columns: 1fr } .cards b { font-size: 1.2rem }
  table { font-size: .85rem } th, td { padding: .2rem .25rem }
  .many tr { display: grid; grid-template-columns: repeat(3, 1fr); padding: .3rem 0; border-bottom: 1px solid var(--rule) }
  .many tr:first-child { display: none } .many td { border: 0; padding: 0 .4rem .2rem 0; text-align: left }
  .many td:first-child { grid-column: 1 / -1; font-weight: 600 }
  .many td + td::before { content: attr(data-title); display: block; color: var(--muted); font-weight: 400 }
}
@media print {
  html, body { font-size: 9.5pt; margin: 0 } svg text { font-size: 14px } .wide { overflow: visible } th, td { padding: .15rem .3rem }
  .cards b { font-size: 1.2rem } .charts { grid-template-columns: 1fr 1fr } details:not([open]) { display: none }
  figure, tr, .cards, .todo { break-inside: avoid } h2, h3, summary { break-after: avoid }
}
)";

}  // namespace render
