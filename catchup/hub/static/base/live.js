// What changed on the hub, from the stream that `stream-worker.js` shares between tabs.
const RECHECK_MS = 2000;

const handlers = [];
const banner = document.getElementById("connection");
let streaming = true;
let checking = false;
let leaving = false;

/** Calls `handler({sessionId})` on each change. A null id means that anything may have changed. */
export function onChange(topic, handler) {
  handlers.push({ topic, handler });
}

/** Wraps an async job so that it runs at once, never overlaps itself, and rests `restMs` between runs. */
export function coalesce(job, restMs = 250) {
  let busy = false;
  let wanted = false;
  return async function run() {
    wanted = busy;
    if (busy) return;
    busy = true;
    try {
      await job();
    } catch (error) {
      console.warn(error);
    }
    setTimeout(() => {
      busy = false;
      if (wanted) run();
    }, restMs);
  };
}

/** After a failed request or a dropped stream: says so until the hub answers, then resyncs the page. */
export async function checkConnection() {
  if (checking || !document.body.dataset.person) return;
  checking = true;
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, banner.textContent ? RECHECK_MS : 700));
    const response = await fetch("/api/sessions?limit=1", { signal: AbortSignal.timeout(5000) }).catch(() => null);
    if (response?.ok && streaming) break;
    const text = response?.status === 401 ? "Signed out. Reload to sign in." : "Disconnected. Reconnecting…";
    if (banner.textContent !== text) banner.textContent = text;
  }
  checking = false;
  banner.textContent = "";
  dispatch({ topic: "resync" });
}

function dispatch({ topic, sessionId = null }) {
  if (leaving) return;
  streaming = topic !== "dropped";
  if (!streaming) return checkConnection();
  for (const each of handlers) {
    if (topic === "resync" || topic === each.topic) queueMicrotask(() => each.handler({ sessionId }));
  }
}

function join(name) {
  leaving = false;
  const url = new URL("stream-worker.js", import.meta.url);
  const port = window.SharedWorker ? new SharedWorker(url, { name }).port : new Worker(url);
  port.onmessage = ({ data }) => dispatch(data);
  port.postMessage({ loadedAt: Date.now() - performance.now() });
  addEventListener("pagehide", () => port.postMessage({ leaving: true }), { once: true });
}

// Not before the page is shown, so that each of its modules has registered its handlers.
if (document.body.dataset.person) {
  addEventListener("pageshow", () => join(document.body.dataset.person));
  // A page that acted on news of its own form, by reloading say, would cancel the form's redirect.
  addEventListener("submit", (event) => (leaving = !event.defaultPrevented && event.target.method === "post"));
  addEventListener("offline", checkConnection);
  addEventListener("htmx:sendError", checkConnection);
}
