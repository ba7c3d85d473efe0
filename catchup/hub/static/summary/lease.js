// A viewer's lease: held only while this tab is shown and its reader is there, so nobody pays for an unread summary.
import { api } from "../base/api.js";

const RENEW_MS = 5000;
const IDLE_MS = 10 * 60 * 1000;
const INPUTS = ["keydown", "pointerdown", "pointermove", "wheel"];

/** `onRenewed` is called after each opening or renewal, and `onPaused` when the reader is found to be away. */
export function holdLease({ sessionId, threadId, choice, onRenewed, onPaused, onError }) {
  const listening = new AbortController();
  const options = { capture: true, passive: true, signal: listening.signal };
  let url = null;
  let renewal = Promise.resolve();
  let timer;
  let lastInput = Date.now();

  function take() {
    if (url || document.hidden) return;
    // A new id each time, so that a late DELETE cannot end the lease that follows it.
    url = `/api/sessions/${sessionId}/summary/viewers/${crypto.getRandomValues(new Uint32Array(2)).join("-")}`;
    timer = setInterval(renew, RENEW_MS);
    renew();
  }

  function renew() {
    if (Date.now() - lastInput > IDLE_MS) {
      release();
      return onPaused();
    }
    const held = url;
    renewal = api("PUT", held, { thread: threadId, ...choice }).then(
      () => held === url && onRenewed(),
      (error) => held === url && onError(error),
    );
  }

  function release({ unloading = false } = {}) {
    if (!url) return;
    const held = url;
    url = null;
    clearInterval(timer);
    // A lease that cannot be given back lapses by itself.
    const leave = () => api("DELETE", `${held}?reloading=${unloading}`, undefined, { keepalive: true }).catch(() => {});
    return unloading ? leave() : renewal.then(leave);
  }

  function wake() {
    lastInput = Date.now();
    take();
  }

  for (const type of [...INPUTS, "pageshow"]) addEventListener(type, wake, options);
  addEventListener("pagehide", () => release({ unloading: true }), options);
  addEventListener(
    "visibilitychange",
    // A reload hides the page too. The wait lets its `pagehide` ask for the grace.
    () => (document.hidden ? setTimeout(() => document.hidden && release(), 100) : wake()),
    options,
  );
  take();

  return {
    isHeld: () => url !== null,
    end() {
      listening.abort();
      return release();
    },
  };
}
