// Keys for every review page. Each presses the control that names it in data-key.
const NOT_TYPED_IN = ["radio", "checkbox"];

export const isTyping = (target) => target.matches("input, select, textarea") && !NOT_TYPED_IN.includes(target.type);

function nameOf({ key, code, shiftKey }) {
  if (key.length > 1 || key === "?") return key;
  // On a Cyrillic, Greek or Arabic layout, the key is named by its place.
  const letter = /[ -~]/.test(key) ? key : (/^(?:Key|Digit)(.)$/.exec(code)?.[1] ?? key);
  // By Shift and not by case, so that Caps Lock cannot turn one acceptance into all.
  return shiftKey ? letter.toUpperCase() : letter.toLowerCase();
}

function moveInGrid(event) {
  const stops = [...event.target.closest("[data-moves]").querySelectorAll("a, [type=checkbox]")];
  const top = (stop) => stop.getBoundingClientRect().top;
  const across = stops.filter((stop) => top(stop) === top(stops[0])).length;
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -across, ArrowDown: across }[event.key];
  event.preventDefault();
  stops[stops.indexOf(event.target) + step]?.focus();
}

document.addEventListener("keydown", (event) => {
  const { target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) return;
  if (isTyping(target) || document.querySelector("dialog[open]")) return;
  if (event.key.startsWith("Arrow") && target.closest("[data-moves]")) return moveInGrid(event);
  if (event.key === "Enter" && target.closest("a, button, summary")) return;
  const named = `[data-key~="${CSS.escape(nameOf(event))}"]`;
  const control = document.querySelector(`.here ${named}`) ?? document.querySelector(`:is(button, a)${named}:not([hidden], [hidden] *)`);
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
