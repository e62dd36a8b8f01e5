// Keys for every review page. Each presses the control that names it in data-key.
const NOT_TYPED_IN = ["radio", "checkbox"];

export const isTyping = (target) => target.matches("input, select, textarea") && !NOT_TYPED_IN.includes(target.type);

function controlFor(event) {
  // By Shift and not by case, so that Caps Lock cannot turn one acceptance into all.
  const names = shortcutsOf(event).map((name) => (event.shiftKey && name.length === 1 ? name.toUpperCase() : name));
  const named = `:is(${names.map((name) => `[data-key~="${CSS.escape(name)}"]`)})`;
  return document.querySelector(`.here ${named}`) ?? document.querySelector(`:is(button, a)${named}:not([hidden], [hidden] *)`);
}

function moveInGrid(event) {
  const stops = [...event.target.closest("[data-moves]").querySelectorAll("a, [type=checkbox]")];
  const top = (stop) => stop.getBoundingClientRect().top;
  const across = stops.filter((stop) => top(stop) === top(stops[0])).length;
  event.preventDefault();
  stops[stops.indexOf(event.target) + stepInGrid(event.key, across)]?.focus();
}

document.addEventListener("keydown", (event) => {
  const { target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) return;
  if (isTyping(target) || document.querySelector("dialog[open]")) return;
  if (event.key.startsWith("Arrow") && target.closest("[data-moves]")) return moveInGrid(event);
  if (event.key === "Enter" && target.closest("a, button, summary")) return;
  const control = controlFor(event);
  if (!control) return;
  event.preventDefault();
  if (event.repeat) return; // a key that is held down must not run through the queue
  control.click();
  control.dispatchEvent(new Event("pressed", { bubbles: true }));
});

function countTicked() {
  const count = document.querySelector("[data-ticked]");
  if (count) count.textContent = document.querySelectorAll(".ticks :checked").length;
}
document.addEventListener("change", countTicked);
countTicked();
