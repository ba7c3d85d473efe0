// Holds the one stream that all tabs share: a browser allows a host only six HTTP/1.1 connections.
// A worker outlives any one tab, is not throttled with hidden ones, and needs no secure origin.
const TOPICS = ["session", "summary", "events", "inbox", "machines", "resync"];
const SILENCE_MS = 40_000; // the hub pings every 15 s
const MAX_RETRY_MS = 5000;

const tabs = new Set();
let source, timer, connected;
let failures = 0;
let changedAt = 0;

function broadcast(message) {
  for (const tab of tabs) tab.postMessage(message);
}

function open() {
  source?.close();
  source = new EventSource("/api/stream");
  source.onerror = drop;
  source.addEventListener("ping", expectMore);
  for (const topic of TOPICS) source.addEventListener(topic, relay);
  expectMore();
}

function expectMore() {
  clearTimeout(timer);
  timer = setTimeout(drop, SILENCE_MS);
}

function relay({ type, data }) {
  expectMore();
  [connected, failures, changedAt] = [true, 0, Date.now()];
  broadcast({ topic: type, sessionId: type === "resync" ? null : JSON.parse(data).sessionId });
}

function drop() {
  source.close();
  connected = false;
  broadcast({ topic: "dropped" });
  clearTimeout(timer);
  timer = setTimeout(open, Math.min(500 * 2 ** failures++, MAX_RETRY_MS));
}

function welcome(tab) {
  tab.onmessage = ({ data: { leaving, loadedAt } }) => {
    if (leaving) return tabs.delete(tab);
    tabs.add(tab);
    if (!source || source.readyState === EventSource.CLOSED) open();
    else if (connected && changedAt >= loadedAt) tab.postMessage({ topic: "resync" });
  };
}

if ("onconnect" in self) self.onconnect = (event) => welcome(event.ports[0]);
else welcome(self);
