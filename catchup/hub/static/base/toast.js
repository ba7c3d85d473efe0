const box = document.getElementById("toast");
let timer;

/** Shows a line for a few seconds, and has screen readers say it. */
export function toast(text) {
  box.textContent = text;
  clearTimeout(timer);
  timer = setTimeout(() => box.replaceChildren(), 4000);
}
