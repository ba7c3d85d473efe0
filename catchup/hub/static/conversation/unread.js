// Marks where unread begins, and moves the seen cursor as the reader goes on from there.
import { api } from "../base/api.js";
import { coalesce } from "../base/live.js";
import { toast } from "../base/toast.js";
import { sessionId } from "./address.js";
import { catchUp, notePlace } from "./following.js";
import { articles, indexOf, inView, keepingPlace, onScroll, reveal, scroller } from "./view.js";
import { held, load } from "./window.js";

const SAVE_REST_MS = 700;

const marker = Object.assign(document.createElement("p"), { className: "divider unread-marker" });
marker.append(Object.assign(document.createElement("span"), { textContent: "Unread from here" }));
// The marker stays where it was on opening, however far the cursor goes.
let markedAfter = held.readThrough < held.count ? held.readThrough : Infinity;
let reached = { index: 0 };
let lastTop = 0;
let lastView = null;

const firstAfter = (index) => (held.first <= index + 1 ? articles().find((each) => indexOf(each) > index) : null);
const see = (messageId) => api("PUT", `/api/sessions/${sessionId}/seen`, { messageId }, { keepalive: true });
const save = coalesce(() => see(reached.id), SAVE_REST_MS);

function placeMarker() {
  const first = firstAfter(markedAfter);
  if (!first) marker.remove();
  else if (first.previousElementSibling !== marker) first.before(marker);
}

/** What is on screen: the indexes after `after`, up to the last message whose end shows. */
function currentView() {
  const shown = inView();
  const { bottom } = scroller.getBoundingClientRect();
  const last = shown.findLast((article) => article.getBoundingClientRect().bottom <= bottom + 1);
  if (!last) return null;
  const all = articles();
  const previous = all[all.indexOf(shown[0]) - 1];
  return { after: previous ? indexOf(previous) : held.first - 1, index: indexOf(last), id: last.dataset.message };
}

/** A view counts as read only if it joins what was read before, or holds the start of unread. */
function readOn(view) {
  const cursor = Math.max(held.cursor, reached.index);
  if (!view || view.index <= cursor) return;
  if (view.after <= cursor || (view.after <= held.readThrough && view.index > held.readThrough)) {
    reached = view;
    save();
  }
}

export async function goToUnread() {
  if (held.readThrough >= held.count) return toast("Nothing is unread.");
  markedAfter = held.readThrough;
  if (!firstAfter(markedAfter)) await load({ around: markedAfter + 1 });
  placeMarker();
  reveal(marker, 0.08);
  notePlace();
  marker.nextElementSibling?.focus({ preventScroll: true });
  readOn(currentView());
}

export async function markSeen() {
  const button = document.getElementById("mark-seen");
  if (!button) return;
  await see(button.dataset.through);
  markedAfter = Infinity;
  keepingPlace(placeMarker);
  if (document.activeElement === button) scroller.focus();
  toast("Marked seen");
  catchUp();
}

onScroll((byReader) => {
  const view = currentView();
  if (byReader && scroller.scrollTop > lastTop) [lastView, view].forEach(readOn);
  [lastTop, lastView] = [scroller.scrollTop, view];
});

document.addEventListener("conversation:rendered", placeMarker);
document.getElementById("session-heading").addEventListener("click", ({ target }) => {
  const action = { "first-unread": goToUnread, "mark-seen": markSeen }[target.closest("button")?.id];
  action?.().catch(({ message }) => toast(message));
});
placeMarker();
