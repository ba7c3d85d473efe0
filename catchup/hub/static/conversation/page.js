// The session page: where it opens, its keys and its view options.
import { api } from "../base/api.js";
import { shortcut } from "../base/keys.js";
import { toast } from "../base/toast.js";
import { parameter, partUrl, remember, visit } from "./address.js";
import { openFind } from "./find.js";
import { goToEnd, goToStart } from "./following.js";
import { jump } from "./jump.js";
import { toggleOutline } from "./outline.js";
import { focusedMessage, step } from "./stepping.js";
import { goToUnread, markSeen } from "./unread.js";
import { articleOf, articles, indexOf, inView, reveal, scroller, scrollToBottom } from "./view.js";
import { atTail, load } from "./window.js";

const toolsToggle = document.getElementById("tools-toggle");
const reporting = (action) => () => void Promise.resolve(action()).catch(({ message }) => toast(message));

async function toggleTools() {
  const hide = parameter("tools") !== "hidden";
  const reading = atTail() ? null : inView()[0];
  remember("tools", hide ? "hidden" : null);
  toolsToggle.ariaPressed = hide;
  await load(reading ? { around: indexOf(reading) } : {});
  const kept = reading && articles().find((each) => indexOf(each) >= indexOf(reading));
  if (kept) reveal(kept, 0.02);
  else scrollToBottom();
}

async function goToSession(side) {
  const { url } = await api("GET", partUrl(side));
  if (url) visit(url);
  else toast(`There is no ${side} session.`);
}

function openFocused() {
  const details = focusedMessage()?.querySelector("details:last-of-type");
  if (!details) return false;
  details.open = !details.open;
}

const KEYS = [
  ["j", "Next message", () => step(1)],
  ["k", "Previous message", () => step(-1)],
  ["n", "Next prompt", () => step(1, ".is-prompt, .is-command")],
  ["p", "Previous prompt", () => step(-1, ".is-prompt, .is-command")],
  [["g", "Home"], "First message", goToStart],
  [["G", "End"], "Latest message", goToEnd],
  ["u", "Where unread begins", goToUnread],
  ["m", "Mark seen", markSeen],
  ["f", "Find in session", openFind],
  ["o", "Outline", toggleOutline],
  ["t", "Hide or show tools", toggleTools],
  ["[", "Previous session", () => goToSession("previous")],
  ["]", "Next session", () => goToSession("next")],
];
for (const [keys, label, action] of KEYS) shortcut(keys, label, reporting(action));
shortcut("Enter", "Open or fold the message", openFocused);
toolsToggle.addEventListener("click", reporting(toggleTools));

const target = articleOf(scroller.dataset.target);
if (target) jump(target.dataset.message);
else goToEnd();
if (document.activeElement === document.body) (target ?? scroller).focus({ preventScroll: true });
