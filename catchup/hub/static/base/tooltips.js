// One instant tooltip for whatever has `data-tip`, by pointer, keyboard or touch.
const GAP = 6;

const tip = Object.assign(document.createElement("div"), { id: "tooltip", className: "tooltip", popover: "manual" });
tip.setAttribute("role", "tooltip");
document.querySelector("main").append(tip);
let owner = null;

function show(target) {
  if (target === owner) return;
  owner?.removeAttribute("aria-describedby");
  owner = target;
  tip.togglePopover(Boolean(owner));
  if (!owner) return;
  owner.setAttribute("aria-describedby", tip.id);
  tip.textContent = owner.dataset.tip;
  place();
}

function place() {
  const box = owner.getBoundingClientRect();
  const { offsetWidth: width, offsetHeight: height } = tip;
  const centred = box.left + (box.width - width) / 2;
  const fitsBelow = box.bottom + height + 2 * GAP < innerHeight;
  tip.style.left = `${Math.max(GAP, Math.min(centred, document.documentElement.clientWidth - width - GAP))}px`;
  tip.style.top = `${fitsBelow ? box.bottom + GAP : box.top - height - GAP}px`;
}

for (const type of ["pointerover", "focusin"]) {
  document.addEventListener(type, ({ target }) => show(target.closest("[data-tip]:not([data-tip=''])")));
}
document.addEventListener("focusout", () => show(null));
document.addEventListener("keydown", ({ key }) => key === "Escape" && show(null));
document.addEventListener("scroll", () => (owner?.matches(":focus") ? place() : show(null)), true);
