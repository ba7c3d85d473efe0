import { api } from "../base/api.js";
import { shortcut } from "../base/keys.js";
import { act } from "./list.js";
import { focusedRow, list, rows } from "./rows.js";

const OUTCOMES = { snooze: "Snoozed", done: "Done", dismiss: "Dismissed", reopen: "Reopened" };

const bulk = document.getElementById("bulk");
const all = document.getElementById("select-all");
const box = (row) => row.querySelector("input");
const selected = () => rows().filter((row) => box(row).checked);

function showSelection() {
  const count = selected().length;
  all.checked = count > 0 && count === rows().length;
  all.indeterminate = count > 0 && !all.checked;
  bulk.querySelector("fieldset").disabled = !count;
  document.getElementById("selected").textContent = count ? `${count} selected` : "Select all";
}

function select(chosen, checked) {
  for (const row of chosen) box(row).checked = checked;
  showSelection();
}

function apply(action, chosen) {
  const open = chosen.filter((row) => row.querySelector(`[data-do=${action}]`));
  if (!open.length) return;
  const body = { action, ids: open.map((row) => Number(row.dataset.item)) };
  if (action === "snooze") body.snoozedUntil = new Date(Date.now() + document.getElementById("hours").value * 3_600_000);
  select(chosen, false);
  act("/api/inbox-items/actions", body, `${OUTCOMES[action]}: ${open.length} ${open.length > 1 ? "items" : "item"}`);
}

function noteOpened({ target }) {
  if (!target.matches(".unread .row-title")) return;
  const { item } = target.closest(".row").dataset;
  api("POST", `/api/inbox-items/${item}/actions`, { action: "open" }, { keepalive: true }).catch(console.warn);
}

const focused = () => [focusedRow()].filter(Boolean);
const onKey = (action) => () => apply(action, selected().length ? selected() : focused());

list.addEventListener("click", ({ target }) => target.dataset.do && apply(target.dataset.do, [target.closest(".row")]));
list.addEventListener("click", noteOpened);
list.addEventListener("change", showSelection);
bulk.addEventListener("click", ({ target }) => target.dataset.do && apply(target.dataset.do, selected()));
all.addEventListener("change", () => select(rows(), all.checked));

shortcut("x", "Select", () => focused().forEach((row) => select([row], !box(row).checked)));
shortcut("a", "Select all, or none", () => all.click());
shortcut("e", "Done", onKey("done"));
shortcut("s", "Snooze", onKey("snooze"));
shortcut("d", "Dismiss", onKey("dismiss"));
shortcut("r", "Reopen", onKey("reopen"));
