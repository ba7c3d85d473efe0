// The Pin control on each message. The hub holds the pins, and this shows them on whatever is loaded.
import { api } from "../base/api.js";
import { coalesce, onChange } from "../base/live.js";
import { toast } from "../base/toast.js";
import { sessionId } from "../conversation/address.js";
import { refresh } from "./rows.js";

const url = `/api/sessions/${sessionId}/pins`;
let pinnedBy = new Map();

function paint() {
  for (const button of document.querySelectorAll("[data-pin]")) {
    const person = pinnedBy.get(button.dataset.pin);
    if (!person && button.ariaPressed === "false") continue;
    button.ariaPressed = Boolean(person);
    button.textContent = person ? "Pinned" : "Pin";
    if (person) button.dataset.tip = `Pinned by ${person}. Click to unpin.`;
    else delete button.dataset.tip;
  }
}

const load = coalesce(async () => {
  const pins = [];
  for (let query = "?limit=200"; query; ) {
    const page = await api("GET", url + query);
    pins.push(...page.pins);
    query = page.next && new URL(page.next).search;
  }
  pinnedBy = new Map(pins.map((pin) => [pin.messageId, pin.actor]));
  paint();
});

async function setPinned(messageId, pinned) {
  try {
    if (pinned) {
      pinnedBy.set(messageId, (await api("POST", url, { messageId })).event.actor);
    } else {
      await api("DELETE", `${url}/${messageId}`);
      pinnedBy.delete(messageId);
    }
  } catch (error) {
    toast(error.message);
  }
  paint();
  load();
  refresh();
}

document.addEventListener("click", ({ target }) => {
  const { pin, unpin } = target.closest("[data-pin], [data-unpin]")?.dataset ?? {};
  if (pin) setPinned(pin, !pinnedBy.has(pin));
  else if (unpin) setPinned(unpin, false);
});
document.addEventListener("conversation:rendered", paint);
onChange("events", (change) => [sessionId, null].includes(change.sessionId) && load());
load();
