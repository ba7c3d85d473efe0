// Where the reader is in the conversation. Nothing moves under them unless they are at the tail.
const TAIL_SLACK = 40;

export const scroller = document.getElementById("conversation");
export const list = document.getElementById("messages");
export const indexOf = (article) => Number(article.dataset.index);
export const articles = () => [...list.querySelectorAll(":scope > article")];
export const articleOf = (id) => document.getElementById(`m-${id}`);

let placedAt = 0;

export function inView() {
  const { top, bottom } = scroller.getBoundingClientRect();
  return articles().filter((article) => {
    const box = article.getBoundingClientRect();
    return box.bottom > top + 1 && box.top < bottom - 1;
  });
}

export const atBottom = () => scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < TAIL_SLACK;

export function scrollTo(top) {
  scroller.scrollTop = top;
  placedAt = scroller.scrollTop;
}

export const scrollToBottom = () => scrollTo(scroller.scrollHeight);

/** Brings an element or a range to the upper part of the view. */
export function reveal(target, share = 0.2) {
  const offset = target.getBoundingClientRect().top - scroller.getBoundingClientRect().top;
  scrollTo(scroller.scrollTop + offset - scroller.clientHeight * share);
}

/** Runs a change to the list, and leaves the first message in view where it was. */
export function keepingPlace(change) {
  const id = inView()[0]?.dataset.message;
  const top = () => articleOf(id)?.getBoundingClientRect().top;
  const before = top();
  change();
  // Setting the position, even to what it is, would stop a flick on a touch screen.
  if (Math.abs(top() - before) >= 1) scrollTo(scroller.scrollTop + top() - before);
  placedAt = scroller.scrollTop;
}

/** Calls `handler(byReader)` on each scroll. */
export function onScroll(handler) {
  scroller.addEventListener("scroll", () => handler(Math.abs(scroller.scrollTop - placedAt) > 1), { passive: true });
}
