// What a message loads only when asked: a tool's body, thinking, an image, its source for Copy.
import { fragment, request } from "../base/api.js";
import { copy } from "../base/clipboard.js";
import { toast } from "../base/toast.js";
import { list, scroller } from "./view.js";

const loads = new WeakMap();
const urlOf = (element, part) => `${scroller.dataset.url}/messages/${element.closest("article").dataset.message}/${part}`;

/** Opens a fold, and resolves once its content is in. */
export function unfold(details) {
  details.open = true;
  if (!loads.has(details)) loads.set(details, fill(details));
  return loads.get(details);
}

async function fill(details) {
  details.ariaBusy = true;
  try {
    const content = await fragment(urlOf(details, details.dataset.part));
    details.querySelector(".parts")?.remove();
    details.append(content);
    details.dispatchEvent(new CustomEvent("conversation:unfolded", { bubbles: true }));
  } catch (error) {
    loads.delete(details);
    details.open = false;
    toast(error.message);
  }
  details.ariaBusy = false;
}

/** A message's new form takes over what was open in the old, which stays on show until it is read again. */
export function carryOver(old, fresh) {
  if (!old) return;
  for (const { dataset, lastElementChild } of old.querySelectorAll("details[open]")) {
    const details = fresh.querySelector(`details[data-part="${dataset.part}"]`);
    if (details && lastElementChild.matches(".parts")) details.append(lastElementChild.cloneNode(true));
    if (details) unfold(details);
  }
  if (old.querySelector(".images img")) fresh.querySelector(".images")?.replaceWith(old.querySelector(".images"));
  fresh.classList.toggle("is-target", old.classList.contains("is-target"));
}

function showImage(link) {
  const image = Object.assign(new Image(), { src: link.href, alt: link.textContent.replace("Show i", "I") });
  image.onerror = () => toast("This image cannot be shown.");
  image.onload = () => {
    delete link.dataset.image;
    Object.assign(link, { className: "", target: "_blank" });
    link.replaceChildren(image);
  };
}

async function copySource(button) {
  const text = request(urlOf(button, "source")).then((response) => response.text());
  if (!navigator.clipboard?.write) return copy(await text);
  // Safari writes only during the click, so it is handed the promise.
  const blob = text.then((source) => new Blob([source], { type: "text/plain" }));
  await navigator.clipboard.write([new ClipboardItem({ "text/plain": blob })]);
  toast("Copied");
}

list.addEventListener("toggle", ({ target }) => target.open && target.dataset.part && unfold(target), true);
list.addEventListener("click", (event) => {
  const link = event.target.closest("[data-image]");
  if (link) {
    event.preventDefault();
    showImage(link);
  }
  if (event.target.closest("[data-copy-message]")) copySource(event.target).catch(({ message }) => toast(message));
});
