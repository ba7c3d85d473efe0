// The bounded stretch of the thread that is in the page, kept current.
import { fragment } from "../base/api.js";
import { partUrl } from "./address.js";
import { carryOver } from "./folds.js";
import { redraw } from "./redraw.js";
import { articleOf, articles, atBottom, indexOf, inView, keepingPlace, list, scrollToBottom } from "./view.js";

const MAX_MESSAGES = 300;

const numbers = ({ dataset }) =>
  Object.fromEntries(["revision", "count", "first", "last", "cursor", "readThrough"].map((name) => [name, Number(dataset[name])]));

/** The indexes from `first` to `last` are in the page, as they stood at `revision` or later. */
export const held = numbers(list);
export const atTail = () => held.last >= held.count && atBottom();

let turn = Promise.resolve();

/** Each job reads `held` and then changes it, so they run one at a time. */
function inTurn(job) {
  return (...parameters) => {
    const result = turn.then(() => job(...parameters));
    turn = result.catch(() => {});
    return result;
  };
}

async function read(path, parameters) {
  const content = await fragment(partUrl(path, parameters));
  const messages = content.getElementById("messages");
  const heading = content.getElementById("session-heading");
  return { ...numbers(messages), thread: messages.dataset.thread, rows: [...messages.children], heading };
}

/** The changes that every answer brings, whatever was asked for. */
function settle({ count, cursor, readThrough, heading }) {
  Object.assign(held, { count, cursor, readThrough });
  redraw(document.getElementById("session-heading"), heading);
  document.getElementById("older").hidden = held.first <= 1;
  document.getElementById("newer").hidden = held.last >= held.count;
  document.dispatchEvent(new CustomEvent("conversation:rendered"));
}

function replaceAll(page) {
  page.rows.forEach((row) => carryOver(articleOf(row.dataset.message), row));
  list.replaceChildren(...page.rows);
  Object.assign(held, { first: page.first, last: page.last, revision: page.revision });
  settle(page);
}

function dropOldest() {
  const extra = articles().slice(0, -MAX_MESSAGES);
  if (extra.length) held.first = indexOf(extra.at(-1)) + 1;
  extra.forEach((article) => article.remove());
}

function dropNewest() {
  const extra = articles().slice(MAX_MESSAGES);
  if (extra.length) held.last = indexOf(extra[0]) - 1;
  extra.forEach((article) => article.remove());
}

export const loadOlder = inTurn(async () => {
  if (held.first <= 1) return;
  const page = await read("messages", { before: held.first });
  keepingPlace(() => {
    list.prepend(...page.rows);
    held.first = page.first;
    dropNewest();
    settle(page);
  });
});

export const loadNewer = inTurn(async () => {
  if (held.last >= held.count) return;
  const page = await read("messages", { after: held.last });
  keepingPlace(() => {
    list.append(...page.rows);
    held.last = page.last;
    dropOldest();
    settle(page);
  });
});

/** Loads `{message}`, `{around}` or `{after}`, or else the newest page. False if that is in another thread. */
export const load = inTurn(async (place = {}) => {
  const page = await read("messages", place);
  if (page.thread === list.dataset.thread) replaceAll(page);
  return page.thread === list.dataset.thread;
});

/** Takes in what changed on the hub. */
export const refresh = inTurn(async () => {
  const { first, last, revision } = held;
  const extend = atTail() || (last >= held.count && articles().length < MAX_MESSAGES);
  const page = await read("changes", { first, last, revision, extend });
  const following = extend && atTail();
  const rebuilt = page.revision < revision || page.count < held.count;

  if (rebuilt || (following && page.last < page.count)) {
    const [reading] = inView();
    const fresh = await read("messages", following || !reading ? {} : { around: indexOf(reading) });
    keepingPlace(() => replaceAll(fresh));
  } else {
    keepingPlace(() => {
      page.rows.forEach((row) => put(row, last));
      Object.assign(held, { last: page.last, revision: page.revision });
      if (following) dropOldest();
      settle(page);
    });
  }
  if (following) scrollToBottom();
});

function put(row, last) {
  const old = articleOf(row.dataset.message);
  if (old) {
    const focused = old.contains(document.activeElement);
    carryOver(old, row);
    old.replaceWith(row);
    if (focused) row.focus({ preventScroll: true });
  } else if (indexOf(row) > last) {
    list.append(row);
  }
}
