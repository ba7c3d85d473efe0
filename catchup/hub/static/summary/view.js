// An open summary: it holds the lease, and keeps a container showing the summary as it stands.
import { api, fragment } from "../base/api.js";
import { coalesce, onChange } from "../base/live.js";
import { toast } from "../base/toast.js";
import { holdLease } from "./lease.js";
import { update } from "./parts.js";

const views = new Set();

for (const topic of ["summary", "session"]) {
  onChange(topic, ({ sessionId }) => {
    for (const view of views) if (!sessionId || sessionId === view.sessionId) view.refresh();
  });
}

/** With `only: "since"` it shows just what is new. `since` is the cursor to count from, if not the stored one. */
export function openSummary(container, { sessionId, threadId, only, since, onUpdate = () => {} }) {
  const listening = new AbortController();
  const { signal } = listening;
  const route = `/api/sessions/${sessionId}`;
  let seenThrough = null;
  let lease;

  const refresh = coalesce(async () => {
    if (signal.aborted || !lease.isHeld()) return;
    const query = new URLSearchParams({ thread: threadId ?? "", only: only ?? "", since: since ?? "" });
    const fresh = (await fragment(`/sessions/${sessionId}/summary?${query}`)).firstElementChild;
    // What arrives in a hidden tab has not been shown, so it must not count as seen.
    if (!lease.isHeld() || document.hidden) return;
    since ??= fresh.dataset.cursor;
    seenThrough = fresh.dataset.seenThrough || null;
    container.querySelector(".summary-pause")?.remove();
    update(container, fresh);
    onUpdate({ status: fresh.dataset.status, seenThrough, since });
  }, 100);

  function say(text) {
    const note = container.querySelector(".summary-pause") ?? document.createElement("p");
    note.className = "notice summary-pause";
    note.textContent = text;
    container.prepend(note);
  }

  function open() {
    const previous = lease;
    const { model, effort } = container.querySelector("select")?.selectedOptions[0]?.dataset ?? {};
    lease = holdLease({
      sessionId,
      threadId,
      choice: { model, effort },
      // The old lease goes only now, so that calls under way are not aborted in between.
      onRenewed: () => Promise.all([previous?.end(), refresh()]),
      onPaused: () => say("Paused after ten minutes without input. It goes on when you are back."),
      onError: (error) => Promise.all([previous?.end(), say(error.message)]),
    });
    signal.addEventListener("abort", lease.end);
  }

  async function act({ target }) {
    if (target.closest("[data-retry]")) open();
    if (target.closest("[data-write-again]")) {
      const query = threadId ? `?thread=${threadId}` : "";
      await api("POST", `${route}/summary/rewrite${query}`).then(refresh, (error) => toast(error.message));
    }
  }

  const view = {
    sessionId,
    refresh,
    /** Advances the seen cursor over the unbroken range that has been shown. */
    async markSeen() {
      if (seenThrough) await api("PUT", `${route}/seen`, { messageId: seenThrough }, { keepalive: true });
    },
    async close({ markSeen = false } = {}) {
      views.delete(view);
      listening.abort();
      if (markSeen) await view.markSeen();
    },
  };

  container.replaceChildren();
  container.classList.add("summary-view");
  container.addEventListener("click", act, { signal });
  container.addEventListener("change", open, { signal });
  views.add(view);
  open();
  refresh();
  return view;
}
