// Steps through the sessions with news. Only the one on screen holds a lease, so only it is folded.
import { api, fragment } from "../base/api.js";
import { shortcut } from "../base/keys.js";
import { toast } from "../base/toast.js";
import { openSummary } from "../summary/view.js";

const byId = (id) => document.getElementById(id);
const queue = [...byId("queue").children];
const card = byId("card");
let at = 0;
let view;
// What is on screen, or null while it is changing: a quick second key must not act on something unseen.
let shown = null;

async function show(position) {
  view?.close();
  [at, view, shown] = [Math.max(0, Math.min(position, queue.length)), null, null];
  const entry = queue[at];
  for (const each of queue) each.ariaCurrent = each === entry ? "step" : null;
  byId("stage").hidden = !entry;
  byId("finished").hidden = Boolean(entry);
  byId("progress").textContent = entry ? `${at + 1} of ${queue.length}` : "";
  if (!entry) return finish();

  const sessionId = entry.dataset.session;
  byId("open").href = `/sessions/${sessionId}`;
  byId("since").replaceChildren();
  entry.scrollIntoView({ block: "nearest" });
  const answer = await fragment(`/catch-up/${sessionId}`).catch((error) => error);
  if (entry !== queue[at] || view) return;
  if (answer instanceof Error) return card.replaceChildren(answer.message);
  card.replaceChildren(answer);
  card.querySelector("h2").focus({ preventScroll: true });
  scrollTo(0, 0);
  shown = { sessionId, through: Number(card.firstElementChild.dataset.through) };
  view = openSummary(byId("since"), { sessionId, only: "since" });
}

function finish() {
  const heading = byId("finished").querySelector("h2");
  const skipped = queue.filter((entry) => !entry.dataset.outcome).length;
  heading.dataset.whole ??= heading.textContent;
  heading.textContent = skipped ? `That is all, with ${skipped} skipped` : heading.dataset.whole;
  heading.focus();
}

async function settle(outcome, url, body) {
  if (!shown) return;
  const [entry, before] = [queue[at], shown];
  shown = null;
  try {
    await api("POST", url, body);
  } catch (error) {
    if (entry === queue[at]) shown = before;
    return toast(error.message);
  }
  entry.dataset.outcome = entry.querySelector(".outcome").textContent = outcome;
  if (entry === queue[at]) show(at + 1);
}

function bind(id, keys, label, action) {
  if (action) byId(id).addEventListener("click", action);
  shortcut(keys, label, (event) => event.repeat || byId(id).click());
}

bind("seen", "m", "Mark seen, and go on", () => settle("Seen", "/api/briefing/seen", { shown: [shown] }));
bind("snooze", "s", "Snooze for an hour", () => settle("Snoozed", "/api/briefing/snoozes", { sessionId: shown?.sessionId }));
shortcut(["o", "Enter"], "Open the session", () => at < queue.length && byId("open").click());
bind("skip", ["j", "ArrowRight"], "Skip", () => show(at + 1));
bind("back", ["k", "ArrowLeft"], "Go back", () => show(at - 1));
bind("leave", "Escape", "Leave");
queue.forEach((entry, position) => entry.addEventListener("click", () => show(position)));
show(0);
