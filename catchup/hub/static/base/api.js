import { checkConnection } from "./live.js";

const csrf = document.querySelector('meta[name="csrf-token"]').content;

/** Resolves to the JSON answer (null if empty), or throws an Error with the hub's `message` and `status`. */
export async function api(method, url, body, options = {}) {
  const headers = { "Content-Type": "application/json" };
  const response = await request(url, { method, headers, body: body && JSON.stringify(body), ...options });
  return response.status === 204 ? null : response.json();
}

/** Resolves to a piece of a page, as a DocumentFragment. */
export async function fragment(url, options = {}) {
  const response = await request(url, options);
  const template = document.createElement("template");
  template.innerHTML = await response.text();
  return template.content;
}

/** `fetch` with the CSRF token. It throws unless the answer is a success. */
export async function request(url, options = {}) {
  let response;
  try {
    // The only redirect that a script's request meets is the one to the sign-in page.
    response = await fetch(url, { redirect: "error", ...options, headers: { "X-CSRFToken": csrf, ...options.headers } });
  } catch (error) {
    if (error.name === "AbortError") throw error;
    checkConnection();
    throw new Error("The hub did not answer.", { cause: error });
  }
  if (response.ok) return response;
  const answer = await response.json().catch(() => null);
  const message = answer?.error?.message ?? `The hub answered ${response.status}.`;
  throw Object.assign(new Error(message), { status: response.status });
}
