// Filters live in the URL. Choosing one refreshes the list in place, so a menu keeps the keyboard focus.
export function onFilter(handler) {
  const form = document.querySelector("[data-filters]");
  const apply = (event) => {
    event.preventDefault();
    const chosen = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
    history.replaceState(null, "", chosen.size ? `?${chosen}` : location.pathname);
    handler();
  };
  form.addEventListener("input", apply);
  form.addEventListener("submit", apply);
}
