// Loaded before the first paint, so that a chosen theme never flashes.
if (localStorage.theme) document.documentElement.dataset.theme = localStorage.theme;

// The names that a key goes by as a shortcut: what it types and, on other layouts, what its place types in English.
function shortcutsOf({ key, code, shiftKey }) {
  const isLetterOrDigit = /^[a-z0-9]$/i.test(key);
  const names = [isLetterOrDigit ? key.toLowerCase() : key.replace("؟", "?")];
  // French and Czech have letters in the row of digits. Greek and Hebrew have punctuation in the place of Q.
  if (/^Digit/.test(code) && !shiftKey) names.push(code.at(-1));
  if (/[^ -~\p{Script=Latin}]/u.test(key) || (code === "KeyQ" && ";/".includes(key))) {
    if (/^Key/.test(code)) names.push(code.at(-1).toLowerCase());
    if (code === "Slash") names.push(shiftKey ? "?" : "/");
  }
  return names;
}

// By how many places an arrow key moves through a grid, whose rows may run from right to left.
function stepInGrid(key, columns) {
  const right = document.dir === "rtl" ? -1 : 1;
  return { ArrowLeft: -right, ArrowRight: right, ArrowUp: -columns, ArrowDown: columns }[key];
}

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

// A part that refreshes itself would go on for ever, if what it shows has gone or been closed meanwhile.
document.addEventListener("htmx:responseError", ({ detail }) => {
  const polls = detail.elt.matches("[hx-get][hx-trigger^=every]");
  if (polls && [403, 404].includes(detail.xhr.status)) location.reload();
});

// A refresh between the two halves of a double click would make the second a new form, which is acted on.
let submitted = -Infinity;
document.addEventListener("submit", () => (submitted = performance.now()));
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (detail.requestConfig.elt.matches("[hx-trigger^=every]") && performance.now() - submitted < 1500) detail.shouldSwap = false;
});

// Read only now, since the desk turns from object to object without loading a page.
document.addEventListener("submit", ({ target }) => {
  for (const address of target.querySelectorAll("[data-this-page]")) address.value = location.pathname + location.search;
});

document.addEventListener("DOMContentLoaded", () => {
  const waiting = document.querySelector("[data-reload-in]");
  if (waiting) setTimeout(() => location.reload(), waiting.dataset.reloadIn * 1000);
});
