// Loaded before the first paint, so that a chosen theme never flashes.
if (localStorage.theme) document.documentElement.dataset.theme = localStorage.theme;

document.addEventListener("click", ({ target }) => {
  if (target.closest("[data-go-back]")) history.back();
  if (target.closest("[data-switch-theme]")) {
    const dark = localStorage.theme ? localStorage.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    document.documentElement.dataset.theme = localStorage.theme = dark ? "light" : "dark";
  }
  for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu.contains(target);
});

// Enter that ends Japanese or Chinese input belongs to the input method. Safari reports it only by key code.
document.addEventListener(
  "keydown",
  (event) => {
    if (!event.isComposing && event.keyCode !== 229) return;
    event.stopImmediatePropagation();
  },
  { capture: true },
);

document.addEventListener("keydown", ({ key, target }) => {
  const menu = key === "Escape" && target.closest?.(".menu[open]");
  if (!menu) return;
  menu.open = false;
  menu.querySelector("summary").focus();
});

document.addEventListener("htmx:afterRequest", ({ detail }) => {
  const status = detail.xhr.status;
  document.getElementById("offline").hidden = status > 0 && status < 500;
});
