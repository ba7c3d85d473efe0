const drawn = new WeakMap();

/** Replaces an element's content if it differs, keeping the folds and the focus of elements with an id. */
export function redraw(element, content) {
  const html = [...content.children].map((child) => child.outerHTML).join("");
  if (drawn.get(element) === html) return;
  drawn.set(element, html);
  const open = [...element.querySelectorAll("details[open]")].map(({ id }) => id);
  const focused = element.contains(document.activeElement) && document.activeElement.id;
  element.replaceChildren(...content.children);
  for (const id of open) document.getElementById(id)?.toggleAttribute("open", true);
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}
