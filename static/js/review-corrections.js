// The correction boxes: the collection's terms, how a date is read, and more than one value.
let asking = null;

export function addValue(correcting) {
  const last = [...correcting.querySelectorAll(".statement")].at(-1);
  const added = last.cloneNode(true);
  added.querySelector(".terms")?.remove();
  for (const input of added.querySelectorAll("input")) input.value = "";
  last.after(added);
  return added;
}

const listOf = (box) => box.closest(".correcting").querySelector(".terms");
const authorityOf = (box) => box.parentElement.querySelector('[name^="authority"]');

function show(box, terms) {
  const list = listOf(box);
  const options = terms.map(({ wording, authority }, at) => {
    const option = Object.assign(document.createElement("li"), { id: `${list.id}-${at}`, textContent: wording, dir: "auto" });
    option.setAttribute("role", "option");
    option.dataset.authority = authority;
    return option;
  });
  list.replaceChildren(...options);
  list.hidden = !terms.length;
  box.after(list);
  box.setAttribute("aria-expanded", terms.length > 0);
  box.removeAttribute("aria-activedescendant");
}

async function suggest(box, withTerms) {
  asking?.abort();
  asking = new AbortController();
  const correcting = box.closest(".correcting");
  const query = new URLSearchParams({ field: correcting.dataset.field, q: box.value.slice(0, 400) });
  const output = correcting.querySelector("output");
  try {
    const reply = await fetch(`${box.closest(".desk").dataset.terms}?${query}`, { signal: asking.signal });
    const { terms, reading } = await reply.json();
    output.textContent = reading;
    if (document.activeElement !== box) return;
    show(box, withTerms ? terms : []);
    correcting.scrollIntoView({ block: "nearest" });
  } catch (error) {
    if (error.name === "AbortError") return;
    output.textContent = "Suggestions could not be fetched.";
    show(box, []);
  }
}

function take(box, option) {
  const authority = authorityOf(box);
  box.value = option.textContent;
  if (!authority.value) authority.value = authority.dataset.ofTerm = option.dataset.authority;
  show(box, []);
  box.dispatchEvent(new Event("change", { bubbles: true }));
  suggest(box, false);
}

export function startCorrecting(correcting) {
  const box = correcting.querySelector(".correction");
  box.value ||= correcting.dataset.startingText;
  box.focus();
  box.select();
  suggest(box, false);
}

// Whether the list of terms has used the key.
export function steerTerms(box, key) {
  const list = listOf(box);
  if (list.hidden || box.nextElementSibling !== list) return false;
  const chosen = list.querySelector('[aria-selected="true"]');
  if (key === "Escape") show(box, []);
  if ((key === "Enter" || key === "Tab") && chosen) take(box, chosen);
  if (key !== "ArrowDown" && key !== "ArrowUp") return false;
  const next = key === "ArrowUp" ? chosen?.previousElementSibling : (chosen ? chosen.nextElementSibling ?? chosen : list.firstChild);
  chosen?.removeAttribute("aria-selected");
  next?.setAttribute("aria-selected", true);
  box.setAttribute("aria-activedescendant", next?.id ?? "");
  return true;
}

document.addEventListener("input", ({ target }) => {
  if (!target.matches(".correction")) return;
  const authority = authorityOf(target);
  if (authority.value === authority.dataset.ofTerm) authority.value = ""; // it belonged to the term, now changed
  listOf(target).querySelector("[aria-selected]")?.removeAttribute("aria-selected");
  suggest(target, true);
});

document.addEventListener("focusout", ({ target }) => {
  // Later, so that what is being clicked does not move from under the pointer.
  if (target.matches(".correction")) setTimeout(() => listOf(target).previousElementSibling === target && document.activeElement !== target && show(target, []), 150);
});

document.addEventListener("mousedown", (event) => {
  const option = event.target.closest(".terms li");
  if (!option) return;
  event.preventDefault();
  take(option.parentElement.previousElementSibling, option);
});

document.addEventListener("click", ({ target }) => {
  if (target.matches("[data-add-value]")) addValue(target.closest(".correcting")).firstElementChild.focus();
});
