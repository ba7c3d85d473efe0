// A live list of rows, as on the home page and in the inbox. While someone is in it, rows change
// their words but not their places, and a pill offers the new order.
import { api, fragment } from "../base/api.js";
import { shortcut } from "../base/keys.js";
import { coalesce, onChange } from "../base/live.js";
import { localise } from "../base/times.js";
import { toast } from "../base/toast.js";
import { onFilter } from "./filters.js";
import { morph } from "./morph.js";
import { focusedRow, focusRow, list, rows } from "./rows.js";

const POINTER_RESTS_MS = 5000;

const pill = document.getElementById("reorder");
let pending = null;
let pointedAt = -Infinity;
let requests = 0;

const order = (root) => [...root.querySelectorAll("section, .row")].map(({ id }) => id).join();

function isBeingRead() {
  const pointing = list.matches(":hover") && performance.now() - pointedAt < POINTER_RESTS_MS;
  const selecting = !getSelection().isCollapsed && list.contains(getSelection().anchorNode);
  return pointing || selecting || scrollY > 0 || Boolean(list.querySelector(":focus-visible, :checked"));
}

function reorder() {
  if (!pending) return;
  const focused = focusedRow();
  const position = rows().indexOf(focused);
  morph(list, pending);
  [pending, pill.hidden] = [null, true];
  list.dispatchEvent(new Event("change"));
  if (focused && !focusedRow()) {
    focusRow(document.getElementById(focused.id) ?? rows()[position] ?? rows().at(-1));
  }
}

async function refresh({ asked = false } = {}) {
  const url = location.href;
  const number = ++requests;
  const answer = await fragment(url, { headers: { "HX-Request": "true" } });
  if (url !== location.href || (number < requests && !asked)) return;
  pending = answer.getElementById("list");
  localise(pending);
  if (asked || order(pending) === order(list) || !isBeingRead()) return reorder();
  for (const row of rows(pending)) {
    const shown = document.getElementById(row.id);
    if (shown) morph(shown, row);
  }
  pill.hidden = false;
}

/** Posts an action, and shows the outcome at once. */
export async function act(url, body, done) {
  try {
    await api("POST", url, body);
    await refresh({ asked: true });
    toast(done);
  } catch (error) {
    toast(error.message);
  }
}

const follow = coalesce(() => document.hidden || refresh(), 500);
for (const topic of ["session", "inbox", "machines"]) onChange(topic, follow);
document.addEventListener("visibilitychange", follow);
// Going stale and waking from a snooze are matters of time, which no event announces.
setInterval(follow, 30_000);
setInterval(() => isBeingRead() || reorder(), 1000);

list.addEventListener("pointermove", () => (pointedAt = performance.now()));
pill.addEventListener("click", reorder);
onFilter(() => refresh({ asked: true }).catch((error) => toast(error.message)));

shortcut(".", "Show the new order", reorder);
