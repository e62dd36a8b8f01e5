// The correction boxes, of which a field may have several.
import { suggest } from "./terms.js";

export function addValue(correcting) {
  const last = [...correcting.querySelectorAll(".statement")].at(-1);
  const added = last.cloneNode(true);
  added.querySelector(".terms")?.remove();
  for (const input of added.querySelectorAll("input")) input.value = "";
  last.after(added);
  return added;
}

export function startCorrecting(correcting) {
  const box = correcting.querySelector(".correction");
  box.value ||= correcting.dataset.startingText;
  box.focus();
  box.select();
  suggest(box, false);
}

document.addEventListener("click", ({ target }) => {
  if (target.matches("[data-add-value]")) addValue(target.closest(".correcting")).firstElementChild.focus();
});
