// A blocking script, so that the first paint already has the chosen theme.
document.documentElement.dataset.theme = localStorage.getItem("theme") ?? "system";

document.addEventListener("click", (event) => {
  if (!event.target.closest("#theme")) return;
  const { dataset } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const opposite = system === "dark" ? "light" : "dark";
  dataset.theme = dataset.theme === opposite ? "system" : opposite;
  localStorage.setItem("theme", dataset.theme);
});
