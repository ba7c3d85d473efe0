// The Session Log's frame: opening it, its tabs and its filter.
import { shortcut } from "../base/keys.js";
import { remember } from "../conversation/address.js";
import { panel, refresh, show } from "./rows.js";

const TYPING_MS = 150;

const toggle = document.getElementById("log-toggle");
const filter = document.getElementById("log-filter");
const tabs = [...panel.querySelectorAll("[role=tab]")];
let selected = tabs[0];
let typing;

function toggleLog(open = panel.hidden) {
  if (!open && panel.contains(document.activeElement)) toggle.focus();
  panel.hidden = !open;
  toggle.ariaExpanded = open;
  remember("log", open || null);
  if (open) selected.focus();
  refresh();
}

function select(tab) {
  selected = tab;
  for (const each of tabs) Object.assign(each, { ariaSelected: each === tab, tabIndex: each === tab ? 0 : -1 });
  document.getElementById("log-body").setAttribute("aria-labelledby", tab.id);
  show({ tab: tab.dataset.tab, q: filter.value });
}

for (const [position, tab] of tabs.entries()) {
  tab.addEventListener("click", () => select(tab));
  tab.addEventListener("keydown", ({ key }) => {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (!by) return;
    select(tabs.at((position + by) % tabs.length));
    selected.focus();
  });
}

filter.addEventListener("input", () => {
  clearTimeout(typing);
  typing = setTimeout(() => select(selected), TYPING_MS);
});
panel.addEventListener("keydown", (event) => {
  // In a filter with text, Escape clears that first.
  if (event.key === "Escape" && !(event.target === filter && filter.value)) toggleLog(false);
});
toggle.addEventListener("click", () => toggleLog());
document.getElementById("log-close").addEventListener("click", () => toggleLog(false));
shortcut("l", "Session Log", () => toggleLog());
refresh();
