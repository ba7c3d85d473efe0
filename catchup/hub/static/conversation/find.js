// Find-in-session. The hub finds the messages; the matches are marked here without touching their HTML.
import { api } from "../base/api.js";
import { toast } from "../base/toast.js";
import { parameter, partUrl, remember } from "./address.js";
import { unfold } from "./folds.js";
import { notePlace } from "./following.js";
import { jump } from "./jump.js";
import { indexOf, inView, list, reveal, scroller } from "./view.js";

const PAUSE_MS = 250;
const MAX_MARKS = 2000;

const form = document.getElementById("find");
const toggle = document.getElementById("find-toggle");
const input = form.elements.find;
const output = form.querySelector("output");
const NOTHING = { text: "", hits: [], more: false, elsewhere: [] };
let found = NOTHING;
let position = 0;
let timer, pending;

export function openFind() {
  form.hidden = false;
  toggle.ariaExpanded = true;
  input.focus();
  input.select();
}

function closeFind() {
  clearTimeout(timer);
  input.value = "";
  search();
  form.hidden = true;
  toggle.ariaExpanded = false;
  (list.querySelector(".is-target") ?? scroller).focus({ preventScroll: true });
}

async function search() {
  const text = input.value.trim();
  pending?.abort();
  pending = new AbortController();
  remember("find", text || null);
  output.value = text && "Finding…";
  try {
    const { signal } = pending;
    found = text ? { text, ...(await api("GET", partUrl("find", { find: text }), undefined, { signal })) } : NOTHING;
  } catch (error) {
    if (error.name !== "AbortError") output.value = error.message;
    return;
  }
  form.querySelector(".find-elsewhere").replaceChildren(...found.elsewhere.map(linkToThread));
  markMatches();
  if (!found.hits.length) output.value = text && (found.elsewhere.length ? "None in this thread" : "No matches");
  const top = inView().map(indexOf)[0] ?? 0;
  await show(found.hits.findIndex(({ index }) => index >= top));
}

function linkToThread({ label, count, url }) {
  const href = `${url}&${new URLSearchParams({ find: found.text })}`;
  return Object.assign(document.createElement("a"), { href, textContent: `${count} in ${label}`, className: "truncate" });
}

async function show(wanted) {
  const { hits, more } = found;
  if (!hits.length) return;
  position = (wanted + hits.length) % hits.length;
  const hit = hits[position];
  output.value = `${position + 1} of ${more ? "the latest " : ""}${hits.length.toLocaleString()}`;
  const article = await jump(hit.id).catch(({ message }) => toast(message));
  if (!article) return;
  const part = hit.part || (matchesIn(article).length ? "" : "body");
  const details = article.querySelector(`details[data-part="${part}"]`);
  if (details) await unfold(details);
  const [match] = matchesIn(details?.querySelector(".parts") ?? article);
  if (!match || hits[position] !== hit) return;
  const box = match.startContainer.parentElement.closest(".parts pre");
  if (box) box.scrollTop += match.getBoundingClientRect().top - box.getBoundingClientRect().top - box.clientHeight / 2;
  reveal(match, 0.4);
  notePlace();
}

/** A match may run across elements, as it does in highlighted code. */
function matchesIn(root) {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const pieces = [];
  let text = "";
  while (walker.nextNode()) {
    if (walker.currentNode.parentElement.closest("article > header, .message-actions")) continue;
    pieces.push({ node: walker.currentNode, start: text.length });
    text += walker.currentNode.data;
  }
  let piece = 0;
  const locate = (offset) => {
    while (pieces[piece + 1]?.start <= offset) piece++;
    return [pieces[piece].node, offset - pieces[piece].start];
  };
  const ranges = [];
  for (const match of text.matchAll(new RegExp(found.text.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&"), "gi"))) {
    const range = new Range();
    range.setStart(...locate(match.index));
    range.setEnd(...locate(match.index + match[0].length));
    if (ranges.push(range) === MAX_MARKS) break;
  }
  return ranges;
}

function markMatches() {
  CSS.highlights?.set("found", new Highlight(...(found.text ? matchesIn(list) : [])));
}

function step(by) {
  clearTimeout(timer);
  return input.value.trim() === found.text ? show(position + by) : search();
}

input.addEventListener("input", () => {
  clearTimeout(timer);
  timer = setTimeout(search, PAUSE_MS);
});
form.addEventListener("keydown", (event) => {
  if (event.key === "Escape") closeFind();
  else if (event.key === "Enter" && event.target === input && !event.isComposing) step(event.shiftKey ? -1 : 1);
  else return;
  event.preventDefault();
});
form.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (button?.dataset.step) step(Number(button.dataset.step));
  else if (button) closeFind();
});
form.addEventListener("submit", (event) => event.preventDefault());
toggle.addEventListener("click", () => (form.hidden ? openFind() : closeFind()));
for (const type of ["conversation:rendered", "conversation:unfolded"]) document.addEventListener(type, markMatches);

if (parameter("find")) {
  openFind();
  search();
}
