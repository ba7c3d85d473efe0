import { shortcut } from "../base/keys.js";
import { act } from "./list.js";
import { focusedRow, list, rows } from "./rows.js";

const position = ({ dataset }) => ({ sessionId: dataset.session, through: Number(dataset.through) });

const actions = {
  seen: (row) => act("/api/briefing/seen", { shown: [position(row)] }, "Marked seen"),
  snooze: (row) => act("/api/briefing/snoozes", { sessionId: row.dataset.session }, "Snoozed for an hour"),
  done: (row, button) => act(`/api/inbox-items/${button.value}/actions`, { action: "done" }, "Done"),
};

function markAllSeen() {
  const all = { shown: rows().map(position), until: list.dataset.latest || undefined, filters: location.search.slice(1) };
  act("/api/briefing/seen", all, "Marked all seen");
}

const press = (name) => () => focusedRow()?.querySelector(`[data-do=${name}]`)?.click();
const catchUp = document.getElementById("catch-up");

list.addEventListener("click", ({ target }) => {
  const row = target.closest(".row");
  if (target.dataset.do) actions[target.dataset.do](row, target);
  else if (!target.closest("a, [data-tip]") && getSelection().isCollapsed) row?.querySelector(".row-title").click();
});
list.addEventListener("change", () => (catchUp.search = location.search));
document.getElementById("mark-all").addEventListener("click", markAllSeen);

shortcut("m", "Mark seen", press("seen"));
shortcut("s", "Snooze for an hour", press("snooze"));
shortcut("e", "Finish its inbox item", press("done"));
shortcut("M", "Mark all seen", markAllSeen);
shortcut("c", "Catch me up", () => catchUp.click());
