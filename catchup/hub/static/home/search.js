import { fragment } from "../base/api.js";
import { shortcut } from "../base/keys.js";
import { coalesce } from "../base/live.js";
import { toast } from "../base/toast.js";
import { onFilter } from "./filters.js";
import { focusRow, list, rows } from "./rows.js";

const query = document.getElementById("query");

async function look() {
  try {
    const answer = await fragment(location.href, { headers: { "HX-Request": "true" } });
    list.replaceChildren(...answer.getElementById("list").childNodes);
  } catch (error) {
    toast(error.message);
  }
}

onFilter(coalesce(look, 150));
query.addEventListener("keydown", (event) => {
  if (event.key !== "ArrowDown" || event.isComposing) return;
  event.preventDefault();
  focusRow(rows()[0]);
});
shortcut("Escape", "Change the query", () => query.focus());
