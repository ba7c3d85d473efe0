// The needs-you count in the tab's title, the inbox badge and notifications. All run while hidden.
import { api } from "./api.js";
import { coalesce, onChange } from "./live.js";
import { announce } from "./notifications.js";

const badge = document.getElementById("inbox-count");

const refresh = coalesce(async () => {
  const { needsYou, inbox, newest } = await api("GET", "/api/briefing/attention");
  document.title = document.title.replace(/^(\(\d+\) )?/, needsYou ? `(${needsYou}) ` : "");
  badge.textContent = inbox;
  badge.hidden = !inbox;
  announce(newest);
}, 500);

onChange("inbox", refresh);
// Only a stale session changes the count without changing the inbox, and that is in no hurry.
onChange("session", coalesce(refresh, 3000));
setInterval(refresh, 60_000);
refresh();
