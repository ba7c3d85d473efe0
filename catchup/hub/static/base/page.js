// What every page does: menus, dialogs, copy buttons and the shared keys.
import "./live.js";
import "./times.js";
import "./tooltips.js";
import { copy } from "./clipboard.js";
import { MOD, shortcut, showKeys } from "./keys.js";
import { toast } from "./toast.js";

const openMenus = () => document.querySelectorAll("details.menu[open]");

document.addEventListener("click", ({ target }) => {
  for (const menu of openMenus()) {
    if (!menu.contains(target) || target.closest(".menu-items :is(a, button)")) menu.open = false;
  }
  const { dataset } = target.closest("[data-copy], [data-dialog]") ?? { dataset: {} };
  if (dataset.copy) copy(dataset.copy);
  if (dataset.dialog) document.getElementById(dataset.dialog).showModal();
  // A click on the backdrop lands on the dialog itself.
  if (target.matches("dialog") || target.closest("[data-close]")) target.closest("dialog")?.close();
  if (target.closest("#show-keys")) showKeys();
});

document.addEventListener(
  "keydown",
  (event) => {
    if (event.key !== "Escape") return;
    for (const menu of openMenus()) {
      event.preventDefault();
      menu.open = false;
      menu.querySelector("summary").focus();
    }
  },
  true,
);

document.addEventListener("htmx:responseError", ({ detail }) => toast(`The hub answered ${detail.xhr.status}.`));
for (const cap of document.querySelectorAll("kbd[data-mod]")) cap.textContent = `${MOD} K`;

shortcut("?", "List the keys", showKeys, "Everywhere");
if (document.body.dataset.person) {
  shortcut("H", "Go home", () => location.assign("/"), "Everywhere");
  shortcut("I", "Go to the inbox", () => location.assign("/inbox"), "Everywhere");
}
