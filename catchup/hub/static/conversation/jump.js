// Any link with `data-jump` goes to its message in place, loading it if need be.
import { toast } from "../base/toast.js";
import { remember, visit } from "./address.js";
import { notePlace } from "./following.js";
import { articleOf, list, reveal, scroller } from "./view.js";
import { load } from "./window.js";

export function mark(article) {
  list.querySelector(".is-target")?.classList.remove("is-target");
  article.classList.add("is-target");
}

/** Resolves to the message's article, or to nothing if it is in another thread, which then opens. */
export async function jump(id) {
  if (!articleOf(id) && !(await load({ message: id }))) return visit(`${scroller.dataset.url}?message=${id}`);
  const article = articleOf(id);
  mark(article);
  reveal(article, scroller.clientHeight > article.offsetHeight * 1.5 ? 0.2 : 0.02);
  notePlace();
  document.dispatchEvent(new CustomEvent("conversation:jumped"));
  return article;
}

document.addEventListener("click", async (event) => {
  const link = event.target.closest("[data-jump]");
  if (!link || event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const id = link.dataset.jump;
  try {
    const own = link.closest("article[data-message]");
    if (own) mark(own);
    const article = own ?? (await jump(id));
    if (!article) return;
    remember("message", id);
    // The keyboard follows. A finger leaves the focus on the row, whose tooltip then stays up.
    if (event.pointerType !== "touch") article.focus({ preventScroll: true });
  } catch (error) {
    toast(error.status === 404 ? "That message is no longer in this session." : error.message);
  }
});
