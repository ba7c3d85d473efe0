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
  const maxLeft = document.documentElement.clientWidth - width - GAP;
  const maxTop = innerHeight - height - GAP;
  let left = box.left + (box.width - width) / 2;
  let top = box.bottom + GAP < maxTop ? box.bottom + GAP : box.top - height - GAP;
  if (owner.closest("[data-tips-beside]") && box.right + GAP < maxLeft) [left, top] = [box.right + GAP, box.top];
  tip.style.left = `${Math.max(GAP, Math.min(left, maxLeft))}px`;
  tip.style.top = `${Math.min(top, maxTop)}px`;
}

for (const type of ["pointerover", "focusin"]) {
  document.addEventListener(type, ({ target }) => show(target.closest("[data-tip]:not([data-tip=''])")));
}
document.addEventListener("focusout", () => show(null));
document.addEventListener("keydown", ({ key }) => key === "Escape" && show(null));
document.addEventListener("scroll", () => (owner?.matches(":focus") ? place() : show(null)), true);
new MutationObserver(() => owner?.isConnected || show(null)).observe(document.body, { childList: true, subtree: true });
