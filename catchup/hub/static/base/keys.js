const NAMES = { ArrowDown: "↓", ArrowUp: "↑", ArrowLeft: "←", ArrowRight: "→", Escape: "Esc", " ": "Space" };
export const MOD = /Mac|iPhone|iPad/.test(navigator.platform) ? "⌘" : "Ctrl";

const shortcuts = [];
const dialog = document.getElementById("keys");

/**
 * Registers a shortcut, and lists it under `?`. `keys` is one `event.key` or several; "Mod+k" is Ctrl or Cmd.
 * A handler that returns false leaves the key to the browser.
 */
export function shortcut(keys, label, handler, group = "This page") {
  shortcuts.push({ keys: [keys].flat(), label, handler, group });
}

export function showKeys() {
  const groups = Map.groupBy(shortcuts, ({ group }) => group);
  const sections = [...groups].reverse().map(([group, members]) => {
    const title = element("h3", group);
    title.className = "eyebrow";
    return element("section", title, ...members.map(describe));
  });
  dialog.querySelector(".key-groups").replaceChildren(...sections);
  dialog.showModal();
}

function describe({ keys, label }) {
  const caps = keys.map((key) => element("kbd", NAMES[key] ?? key.replace("Mod+", `${MOD} `)));
  return element("p", element("span", label), ...caps);
}

function element(name, ...children) {
  const made = document.createElement(name);
  made.append(...children);
  return made;
}

function belongsToTarget({ target, key }) {
  if (target.closest("dialog[open], textarea, select, input:not([type=checkbox])")) return true;
  return (key === "Enter" || key === " ") && Boolean(target.closest("a, button, summary, input"));
}

document.addEventListener("keydown", (event) => {
  // Some layouts type brackets with AltGr, which reports itself as Ctrl and Alt.
  const modified = (event.ctrlKey || event.metaKey) && !event.altKey;
  if (event.defaultPrevented || event.isComposing || (!modified && belongsToTarget(event))) return;
  if (event.altKey && !/^[[\]/?]$/.test(event.key)) return;
  const pressed = modified ? `Mod+${event.key}` : event.key;
  if (shortcuts.findLast(({ keys, handler }) => keys.includes(pressed) && handler(event) !== false)) {
    event.preventDefault();
  }
});
