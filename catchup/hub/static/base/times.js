// Writes the times that the `age` and `clock` filters mark in the viewer's zone, and keeps ages fresh.
const SIZES = [[525_600, "y"], [1440, "d"], [60, "h"], [1, "m"]];
const format = (options) => new Intl.DateTimeFormat(undefined, options).format;
const timeOnly = format({ timeStyle: "short" });
const withDay = format({ month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });
const withYear = format({ dateStyle: "medium", timeStyle: "short" });

function age(at, suffix) {
  const minutes = (Date.now() - at) / 60_000;
  const [size, unit] = SIZES.find(([size]) => minutes >= size) ?? [];
  return size ? `${Math.floor(minutes / size)}${unit} ${suffix}`.trim() : "now";
}

function clock(at) {
  const now = new Date();
  if (at.toDateString() === now.toDateString()) return timeOnly(at);
  return at.getFullYear() === now.getFullYear() ? withDay(at) : withYear(at);
}

export function localise(root, selector = "time[data-age], time[data-clock]") {
  for (const time of root.matches(selector) ? [root] : root.querySelectorAll(selector)) {
    const at = new Date(time.dateTime);
    const text = "age" in time.dataset ? age(at, time.dataset.age) : clock(at);
    if (time.textContent !== text) time.textContent = text;
    time.title = withYear(at);
  }
}

localise(document.body);
setInterval(() => localise(document.body, "time[data-age]"), 20_000);
new MutationObserver((changes) => {
  for (const node of changes.flatMap((change) => [...change.addedNodes])) {
    if (node instanceof Element) localise(node);
  }
}).observe(document.body, { childList: true, subtree: true });
