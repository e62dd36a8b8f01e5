// The review page's keys. Each presses the control that names it in data-key.
const fields = [...document.querySelectorAll(".field")];
let here = null;

function mark(field) {
  here?.classList.remove("here");
  here = field;
  here.classList.add("here");
}

function move(by) {
  const field = fields[fields.indexOf(here) + by] ?? here;
  field?.focus();
}

for (const field of fields) {
  field.addEventListener("focusin", () => mark(field));
  field.querySelector('[value="correct"]').addEventListener("click", () => field.querySelector(".correction").focus());
}
fields[0]?.focus({ preventScroll: true });

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const typing = event.target.matches(".correction");
  const step = { ArrowDown: 1, ArrowUp: -1, Escape: 0 }[event.key];
  if (step !== undefined) {
    event.preventDefault();
    return move(step);
  }
  if (typing || event.repeat || (event.key === "Enter" && event.target.closest("a, button, summary"))) return;
  // By Shift and not by case, so that Caps Lock cannot turn one acceptance into all.
  const key = event.key.length > 1 ? event.key : event.shiftKey ? event.key.toUpperCase() : event.key.toLowerCase();
  const named = `[data-key="${CSS.escape(key)}"]`;
  const control = here?.querySelector(named) ?? document.querySelector(`button${named}`);
  if (!control) return;
  event.preventDefault();
  control.click();
  if (control.type === "radio" && control.value !== "correct") move(1);
});

const waiting = document.querySelector("[data-reload-in]");
if (waiting) setTimeout(() => location.reload(), waiting.dataset.reloadIn * 1000);
