// The collapsed strip on a session page.
import { request } from "../base/api.js";
import { shortcut } from "../base/keys.js";
import { coalesce, onChange } from "../base/live.js";
import { toast } from "../base/toast.js";
import { openSummary } from "./view.js";

const strip = document.getElementById("summary");
const button = strip.querySelector("button");
const body = document.getElementById("summary-body");
const { session: sessionId, thread: threadId } = strip.dataset;
// While the strip is open this holds the cursor it opened at, so that a reload shows the same news.
const remembered = `summary:${threadId}`;

let view = null;
let closing = Promise.resolve();

const refreshHint = coalesce(async () => {
  const response = await request(`/sessions/${sessionId}/summary?only=hint&thread=${threadId}`);
  strip.querySelector(".summary-hint").textContent = await response.text();
}, 1000);

async function toggle(since) {
  const opening = body.hidden;
  body.hidden = !opening;
  button.ariaExpanded = opening;
  if (!opening) {
    sessionStorage.removeItem(remembered);
    if (body.contains(document.activeElement)) button.focus();
    closing = view?.close({ markSeen: true }).catch((error) => toast(error.message)) ?? closing;
    view = null;
    return;
  }
  body.replaceChildren();
  // The cursor must have moved before a new opening reads it.
  await closing;
  if (body.hidden || view) return;
  const onUpdate = ({ since }) => sessionStorage.setItem(remembered, since);
  view = openSummary(body, { sessionId, threadId, since, onUpdate });
}

button.addEventListener("click", () => toggle());
shortcut("s", "Open or close the summary", () => toggle());
onChange("session", (change) => (change.sessionId ?? sessionId) === sessionId && refreshHint());
addEventListener("pagehide", () => view?.markSeen().catch(() => {}));

const since = sessionStorage.getItem(remembered);
sessionStorage.removeItem(remembered);
if (since !== null && performance.getEntriesByType("navigation")[0]?.type === "reload") toggle(since);
