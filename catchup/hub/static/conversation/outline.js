// The outline covers the whole thread in sections. Only those near the view are read again on a change.
import { fragment } from "../base/api.js";
import { coalesce, onChange } from "../base/live.js";
import { partUrl, remember, sessionId } from "./address.js";
import { redraw } from "./redraw.js";
import { indexOf, inView, onScroll } from "./view.js";
import { atTail, held } from "./window.js";

const REST_MS = 500;
// A thread of up to this many sections is drawn whole.
const FEW_SECTIONS = 12;
const NEAR = 800;

const panel = document.getElementById("outline");
const toggle = document.getElementById("outline-toggle");
const rail = document.getElementById("rail");
const size = Number(panel.dataset.sectionSize);
const roomy = matchMedia("(min-width: 1000px)");
const stale = new Set();
let headerIsStale = true;
let tracking = true; // whether the rail keeps the reader's place in view
let placedAt = 0;

export function toggleOutline(open = panel.hidden) {
  panel.hidden = !open;
  toggle.ariaExpanded = open;
  remember("outline", open || null);
  if (roomy.matches) localStorage.setItem("outline", open);
  tracking = true;
  update();
}

function shift(distance) {
  rail.scrollTop += distance;
  placedAt = rail.scrollTop;
}

function addSections() {
  while (rail.children.length * size < held.count) {
    const section = Object.assign(document.createElement("div"), { className: "rail-section is-waiting" });
    const start = rail.children.length * size;
    section.dataset.label = `Messages from ${(start + 1).toLocaleString()}`;
    rail.append(section);
    stale.add(section);
  }
}

function distance(section) {
  const [box, view] = [section, rail].map((element) => element.getBoundingClientRect());
  return Math.max(view.top - box.bottom, box.top - view.bottom, 0);
}

function nextSection() {
  const wanted = (section) =>
    distance(section) < NEAR || (rail.children.length <= FEW_SECTIONS && section.matches(".is-waiting"));
  return [...stale].filter(wanted).sort((a, b) => distance(a) - distance(b))[0];
}

async function draw(section) {
  const content = await fragment(partUrl(`outline/${[...rail.children].indexOf(section)}`));
  // Growth above the view must not push what is in it.
  const above = section.getBoundingClientRect().top < rail.getBoundingClientRect().top;
  const anchor = above && (section.matches(".is-waiting") || distance(section) > 0) && section.nextElementSibling;
  const top = anchor && anchor.getBoundingClientRect().top;
  redraw(section, content);
  section.classList.remove("is-waiting");
  if (anchor) shift(anchor.getBoundingClientRect().top - top);
}

const update = coalesce(async () => {
  if (panel.hidden) return;
  addSections();
  markPlace();
  const header = headerIsStale && fragment(partUrl("outline"));
  headerIsStale = false;
  await Promise.all([header && header.then((content) => redraw(panel.firstElementChild, content)), drawSections()]);
  markPlace();
}, REST_MS);

async function drawSections() {
  const drawn = new Set();
  for (let section; (section = nextSection()) && !drawn.has(section); ) {
    drawn.add(section);
    stale.delete(section);
    await draw(section);
    markPlace();
  }
}

/** Marks the row for what the reader is looking at. */
function markPlace() {
  const shown = panel.hidden ? [] : inView();
  if (!shown.length) return;
  const reading = shown.find((article) => article.matches(".is-target")) ?? (atTail() ? shown.at(-1) : shown[0]);
  const section = rail.children[Math.floor((indexOf(reading) - 1) / size)];
  if (!section) return;
  const rows = [...section.querySelectorAll("[data-index]:not(details:not([open]) > div *)")];
  const row = rows.findLast((each) => indexOf(each) <= indexOf(reading)) ?? rows[0];
  rail.querySelector("[aria-current]")?.removeAttribute("aria-current");
  row?.setAttribute("aria-current", "location");
  if (!tracking || Math.abs(rail.scrollTop - placedAt) > 1) return;
  const [box, view] = [row ?? section, rail].map((element) => element.getBoundingClientRect());
  if (box.top < view.top || box.bottom > view.bottom) shift(box.top - view.top - view.height / 2);
}

onChange("session", (change) => {
  if (![sessionId, null].includes(change.sessionId)) return;
  headerIsStale = true;
  for (const section of rail.children) stale.add(section);
  update();
});
document.addEventListener("conversation:rendered", update);
document.addEventListener("conversation:jumped", () => {
  tracking = true;
  markPlace();
});
onScroll((byReader) => {
  tracking ||= byReader;
  markPlace();
});
rail.addEventListener("scroll", () => {
  // Once the reader moves the rail it stays where they leave it, unless that is its end.
  const atEnd = rail.scrollHeight - rail.scrollTop - rail.clientHeight < 2;
  if (Math.abs(rail.scrollTop - placedAt) > 1) tracking = atEnd && (tracking || atTail());
  placedAt = rail.scrollTop;
  update();
});

rail.addEventListener("keydown", (event) => {
  const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!by) return;
  event.preventDefault();
  const rows = [...rail.querySelectorAll(".node:not(details:not([open]) > :not(summary) *)")];
  rows[rows.indexOf(event.target.closest(".rail-row")?.firstElementChild ?? event.target) + by]?.focus();
});

toggle.addEventListener("click", () => toggleOutline());
if (!panel.hidden) queueMicrotask(update);
else if (roomy.matches && localStorage.getItem("outline") === "true") toggleOutline(true);
