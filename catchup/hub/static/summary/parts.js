// Updates a summary in place, so that what has not changed keeps its focus, selection and open folds.
const sources = new WeakMap();

export function update(container, fresh) {
  const shown = container.querySelector(".summary");
  const parts = [...fresh.querySelectorAll("[data-part]")];
  for (const part of parts) sources.set(part, part.outerHTML);
  if (!shown) return container.replaceChildren(fresh);

  Object.assign(shown.dataset, fresh.dataset);
  for (const part of parts) {
    const old = shown.querySelector(`[data-part="${part.dataset.part}"]`);
    if (sources.get(old) !== sources.get(part)) replace(old, part);
  }
}

function replace(old, part) {
  const open = new Set([...old.querySelectorAll("details[open]")].map((each) => each.dataset.name));
  for (const details of part.querySelectorAll("details")) details.open = open.has(details.dataset.name);
  for (const select of part.querySelectorAll("select")) select.value = old.querySelector("select")?.value ?? "";

  const focused = old.contains(document.activeElement) ? document.activeElement : null;
  old.replaceWith(part);
  if (!focused) return;
  const alike = [...part.querySelectorAll(focused.localName)];
  (alike.find((each) => each.dataset.jump === focused.dataset.jump) ?? alike[0])?.focus({ preventScroll: true });
}
