// Opt-in browser notifications. The tabs share what was announced, so that each item is announced once.
import { toast } from "./toast.js";

const WANTED = "notify";
const ANNOUNCED = `announced:${document.body.dataset.person}`;
const REMEMBERED = 200;

const bell = document.getElementById("notify");
const isOn = () => localStorage.getItem(WANTED) === "on" && window.Notification?.permission === "granted";

export function announce(items) {
  const known = JSON.parse(localStorage.getItem(ANNOUNCED));
  const fresh = items.filter(({ id }) => !known?.includes(id));
  localStorage.setItem(ANNOUNCED, JSON.stringify([...(known ?? []), ...fresh.map(({ id }) => id)].slice(-REMEMBERED)));
  if (!known || !isOn()) return;
  for (const { id, title, text, url } of fresh) {
    new Notification(title, { body: text, tag: `catchup-${id}` }).onclick = () => {
      focus();
      location.assign(url);
    };
  }
}

async function toggle() {
  if (!isSecureContext || !window.Notification) {
    return toast("Notifications need a desktop browser, and HTTPS or localhost.");
  }
  const wanted = !isOn();
  if (wanted && (await Notification.requestPermission()) !== "granted") {
    return toast("This browser blocks notifications from this site.");
  }
  localStorage.setItem(WANTED, wanted ? "on" : "off");
  bell.ariaPressed = wanted;
  toast(wanted ? "Notifications are on while a Catchup tab is open" : "Notifications are off");
}

bell?.setAttribute("aria-pressed", isOn());
bell?.addEventListener("click", toggle);
