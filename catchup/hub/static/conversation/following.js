// Loads more as the reader nears either end, follows a live session, and says what is below.
import { coalesce, onChange } from "../base/live.js";
import { toast } from "../base/toast.js";
import { sessionId } from "./address.js";
import { onScroll, scroller, scrollTo, scrollToBottom } from "./view.js";
import { atTail, held, load, loadNewer, loadOlder, refresh } from "./window.js";

const NEAR_EDGE = 600;
const REST_MS = 30;
// A session goes stale, and a machine quiet, with no notice.
const RECHECK_MS = 60_000;

const pill = document.getElementById("pill");
let wasAtTail = false;
let countAtTail = held.count;
let announced = held.count;

export async function goToEnd() {
  if (held.last < held.count) await load();
  scrollToBottom();
  notePlace();
}

export async function goToStart() {
  if (held.first > 1) await load({ after: 0 });
  scrollTo(0);
}

export function notePlace() {
  wasAtTail = atTail();
  if (wasAtTail) countAtTail = held.count;
  const arrived = held.count - countAtTail;
  const far = held.last < held.count || distanceToBottom() > scroller.clientHeight;
  pill.hidden = arrived <= 0 && !far;
  pill.classList.toggle("has-news", arrived > 0);
  pill.textContent = arrived > 0 ? `${arrived.toLocaleString()} new message${arrived > 1 ? "s" : ""} ↓` : "Latest ↓";
}

const distanceToBottom = () => scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight;

const loadNearEdge = coalesce(async () => {
  if (scroller.scrollTop < NEAR_EDGE && held.first > 1) await loadOlder();
  else if (distanceToBottom() < NEAR_EDGE && held.last < held.count) await loadNewer();
}, REST_MS);

const announce = coalesce(async () => {
  if (held.count > announced) document.getElementById("arrivals").textContent = `New messages, up to ${held.count}`;
  announced = held.count;
}, 10_000);

export const catchUp = coalesce(async () => {
  try {
    await refresh();
  } catch (error) {
    // It was purged, or is no longer shared.
    if (error.status === 404) location.reload();
    throw error;
  }
  notePlace();
  if (held.count > announced) announce();
}, REST_MS);

onScroll(() => {
  notePlace();
  loadNearEdge();
});
onChange("session", (change) => [sessionId, null].includes(change.sessionId) && catchUp());
setInterval(() => document.hidden || catchUp(), RECHECK_MS);

// A panel that opens, or a window that narrows, must not knock the reader off the tail.
new ResizeObserver(() => wasAtTail && scrollToBottom()).observe(scroller);
scroller.addEventListener("conversation:unfolded", notePlace);

for (const [id, action] of Object.entries({ pill: goToEnd, older: loadOlder, newer: loadNewer })) {
  document.getElementById(id).addEventListener("click", () => action().catch(({ message }) => toast(message)));
}
