// Keeps the list of machines current.
import { fragment } from "../base/api.js";
import { coalesce, onChange } from "../base/live.js";
import { redraw } from "../conversation/redraw.js";

// A machine goes quiet with no notice.
const RECHECK_MS = 30_000;

const list = document.getElementById("machines");
const refresh = coalesce(async () => {
  const page = await fragment(location.pathname);
  if (!list.querySelector("dialog[open]")) redraw(list, page.getElementById("machines"));
});

onChange("machines", refresh);
setInterval(() => document.hidden || refresh(), RECHECK_MS);
