// The page's URLs. What is open and what is shown live in the address, so a reload or a link keeps them.
import { list, scroller } from "./view.js";

export const sessionId = scroller.dataset.session;
export const parameter = (name) => new URLSearchParams(location.search).get(name);

export function partUrl(path, parameters = {}) {
  const query = { thread: list.dataset.thread, tools: parameter("tools") ?? "shown", ...parameters };
  return `${scroller.dataset.url}/${path}?${new URLSearchParams(query)}`;
}

/** A null value removes the parameter. */
export function remember(name, value) {
  const url = new URL(location);
  if (value === null) url.searchParams.delete(name);
  else url.searchParams.set(name, value);
  history.replaceState(history.state, "", url);
}

/** Goes to another session or thread, with the same panels open. */
export function visit(address) {
  const url = new URL(address, location);
  for (const name of ["outline", "log", "tools"]) {
    if (parameter(name)) url.searchParams.set(name, parameter(name));
  }
  location.assign(url);
}
