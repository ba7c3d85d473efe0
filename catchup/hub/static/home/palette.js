// The search palette: sessions by name, and hits in their transcripts, as you type.
import { fragment } from "../base/api.js";
import { shortcut } from "../base/keys.js";
import { coalesce } from "../base/live.js";

const dialog = document.getElementById("palette");
const input = dialog.querySelector("input");
const box = document.getElementById("palette-options");
let answered = null;
let entered = false;

const options = () => [...box.querySelectorAll("[role=option]")];
const chosen = () => box.querySelector("[aria-selected=true]");

function choose(option) {
  for (const each of options()) each.ariaSelected = each === option;
  input.setAttribute("aria-activedescendant", option?.id ?? "");
}

const look = coalesce(async () => {
  const q = input.value;
  const answer = await fragment(`/search/options?${new URLSearchParams({ q })}`).catch((error) => error.message);
  box.replaceChildren(answer);
  box.scrollTop = 0;
  choose(options()[0]);
  answered = q;
  openIfEntered();
}, 120);

// Enter may come before the answer to what was typed, and must not open an earlier answer's row.
function openIfEntered() {
  if (entered && dialog.open && answered === input.value) chosen()?.click();
}

function open(event) {
  event.preventDefault();
  entered = false;
  dialog.showModal();
  input.select();
  look();
}

input.addEventListener("input", () => {
  entered = false;
  look();
});
input.addEventListener("keydown", (event) => {
  const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!by || event.isComposing) return;
  event.preventDefault();
  const all = options();
  choose(all.at((all.indexOf(chosen()) + by) % all.length));
  chosen()?.scrollIntoView({ block: "nearest" });
});
input.form.addEventListener("submit", (event) => {
  event.preventDefault();
  entered = true;
  openIfEntered();
});
box.addEventListener("mousemove", ({ target }) => choose(target.closest("[role=option]") ?? chosen()));
box.addEventListener("click", ({ target }) => target.closest("a") && dialog.close());
document.querySelector(".search-link").addEventListener("click", (event) => event.ctrlKey || event.metaKey || open(event));

shortcut(["Mod+k", "/"], "Search", open, "Everywhere");
