// The rows of the open tab. Events never change, so a row that stays is left alone, with its focus and place.
import { fragment } from "../base/api.js";
import { coalesce, onChange } from "../base/live.js";
import { sessionId } from "../conversation/address.js";

const PAGE = 50;
const MAX_PAGE = 200;

export const panel = document.getElementById("log");
const list = document.getElementById("log-rows");
const older = document.getElementById("log-older");
let view = { tab: "all", q: "" };
let drawnView = view;
let wanted = PAGE;

export function show(newView) {
  view = newView;
  wanted = PAGE;
  refresh();
}

/** Reads at least `wanted` rows, and on until it has passed every row now shown. */
async function read(from, oldestShown) {
  const rows = [];
  for (;;) {
    const cursor = rows.length ? { beforeId: rows.at(-1).dataset.event } : {};
    const limit = Math.min(Math.max(wanted - rows.length, PAGE), MAX_PAGE);
    const query = new URLSearchParams({ ...from, ...cursor, limit });
    const [page, whenEmpty] = (await fragment(`${panel.dataset.url}?${query}`)).children;
    rows.push(...page.children);
    const more = "more" in page.dataset;
    const covered = rows.length >= wanted && Number(rows.at(-1).dataset.event) <= oldestShown;
    if (!more || covered) return { rows, more, whenEmpty: whenEmpty.textContent };
  }
}

function draw(rows) {
  const ids = new Set(rows.map((row) => row.dataset.event));
  for (const row of [...list.children]) if (!ids.has(row.dataset.event)) row.remove();
  let next = list.firstElementChild;
  for (const row of rows) {
    if (next?.dataset.event === row.dataset.event) next = next.nextElementSibling;
    else list.insertBefore(row, next);
  }
}

export const refresh = coalesce(async () => {
  if (panel.hidden) return;
  const from = view;
  const isBeingRead = from === drawnView && list.parentElement.scrollTop > 0;
  const { rows, more, whenEmpty } = await read(from, isBeingRead ? Number(list.lastElementChild.dataset.event) : Infinity);
  if (from !== view) return;
  if (from !== drawnView) list.parentElement.scrollTop = 0;
  drawnView = from;
  draw(rows);
  older.hidden = !more;
  document.getElementById("log-empty").textContent = rows.length ? "" : whenEmpty;
}, 100);

older.addEventListener("click", () => {
  wanted = list.children.length + PAGE;
  refresh();
});
list.addEventListener("click", ({ target }) => {
  const link = target.closest("[data-jump]");
  if (!link) return;
  list.querySelector("[aria-current]")?.removeAttribute("aria-current");
  link.setAttribute("aria-current", "location");
});
onChange("events", (change) => [sessionId, null].includes(change.sessionId) && refresh());
