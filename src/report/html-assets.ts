export const STYLE = `
:root { color-scheme: light dark; font: 15px/1.45 system-ui, sans-serif }
body { max-width: 80rem; margin: 0 auto; padding: 0 1rem 3rem; overflow-wrap: anywhere }
nav { position: sticky; top: 0; display: flex; gap: .5rem; padding: .6rem 0; background: Canvas }
input, select { font: inherit; padding: .3rem; min-width: 0 } input { flex: 1 }
article, details { border: 1px solid #8886; border-radius: 6px; margin: .6rem 0; padding: .4rem .8rem }
article p { margin: .3rem 0 } summary { cursor: pointer }
table { width: 100%; border-collapse: collapse; table-layout: fixed }
th, td { text-align: left; vertical-align: top; padding: .1rem .4rem }
details th, details td, pre { font: 13px/1.4 ui-monospace, monospace; white-space: pre-wrap }
details th { background: #8882 } .old { background: #f004 } .new { background: #0a04 }
.error { border-left: 5px solid #d33 } .warning { border-left: 5px solid #d90 } .info { border-left: 5px solid #39d }
`;

export const SCRIPT = `
const [words, target, none] = ["words", "target", "none"].map((id) => document.getElementById(id));
const items = [...document.querySelectorAll("[data-targets]")];
function filter() {
  for (const item of items) {
    const isThere = target.value === "" || item.dataset.targets.split(" ").includes(target.value);
    item.hidden = !isThere || !item.textContent.toLowerCase().includes(words.value.trim().toLowerCase());
  }
  none.hidden = items.length === 0 || items.some((item) => !item.hidden);
}
words.addEventListener("input", filter);
target.addEventListener("change", filter);
`;
