// Moving from message to message by keyboard.
import { articles, inView, reveal, scroller } from "./view.js";
import { held, loadNewer, loadOlder } from "./window.js";

// How many pages one key press may load in search of a prompt.
const MAX_PAGES = 4;

export const focusedMessage = () => document.activeElement.closest("article[data-message]");

/** Focuses the next (1) or previous (-1) message that matches the selector. */
export async function step(by, selector = "article") {
  const shown = inView();
  const focused = shown.includes(focusedMessage()) && focusedMessage();
  const from = focused || shown.at(by > 0 ? 0 : -1);
  for (let pages = 0; from?.isConnected; pages++) {
    const all = by > 0 ? articles() : articles().reverse();
    const next = all.slice(all.indexOf(from) + (focused ? 1 : 0)).find((each) => each.matches(selector));
    if (next) return select(next, selector !== "article");
    if (pages === MAX_PAGES || (by > 0 ? held.last >= held.count : held.first <= 1)) return;
    await (by > 0 ? loadNewer() : loadOlder());
  }
}

function select(article, leap) {
  article.focus({ preventScroll: true });
  // A leap skips messages, so unlike a step it does not count as reading on.
  if (leap) reveal(article, 0.1);
  else article.scrollIntoView({ block: article.offsetHeight > scroller.clientHeight ? "start" : "nearest" });
}
