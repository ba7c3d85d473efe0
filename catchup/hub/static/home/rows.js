// Moving through the rows of `#list` by keyboard.
import { shortcut } from "../base/keys.js";

export const list = document.getElementById("list");
export const rows = (root = list) => [...root.querySelectorAll(".row")];
export const focusedRow = () => document.activeElement.closest("#list .row");

export function focusRow(row) {
  row?.querySelector(".row-title").focus({ preventScroll: true });
  row?.scrollIntoView({ block: "nearest" });
}

function step(by) {
  const all = rows();
  const at = all.indexOf(focusedRow());
  focusRow(at < 0 ? all[0] : all[at + by]);
}

shortcut(["j", "ArrowDown"], "Next row", () => step(1));
shortcut(["k", "ArrowUp"], "Previous row", () => step(-1));
shortcut(["o", "Enter"], "Open", () => focusedRow()?.querySelector(".row-title").click());
