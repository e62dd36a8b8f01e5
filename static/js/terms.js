// Suggestions under a value's box: the field's vocabularies, the collection's own terms, and how a date is read.
const BOX = "[data-terms] [data-field] [aria-autocomplete]";
const PAUSE = 400; // before what is typed goes to an outside service
let asking = null;

const listOf = (box) => box.closest("[data-field]").querySelector(".terms");
const authorityOf = (box) => box.closest(".statement").querySelector('[name^="authority"]');
const boxOf = (list) => list.closest(".statement")?.querySelector("[aria-autocomplete]");
const isOpen = (box) => !listOf(box).hidden && boxOf(listOf(box)) === box;

function add(box, terms) {
  const list = listOf(box);
  for (const { wording, authority, hint, language } of terms) {
    if (authority && [...list.children].some((one) => one.dataset.authority === authority)) continue;
    const option = Object.assign(document.createElement("li"), { id: `${list.id}-${list.children.length}`, dir: "auto" });
    option.setAttribute("role", "option");
    Object.assign(option.dataset, { wording, authority });
    option.append(Object.assign(document.createElement("bdi"), { textContent: wording, lang: language }));
    if (hint) option.append(" ", Object.assign(document.createElement("bdi"), { textContent: hint, className: "hint" }));
    list.append(option);
  }
  list.hidden = !list.children.length;
  if (box.role) box.setAttribute("aria-expanded", !list.hidden);
}

function show(box, terms) {
  listOf(box).replaceChildren();
  (box.closest("label") ?? box).after(listOf(box));
  box.removeAttribute("aria-activedescendant");
  add(box, terms);
}

export async function suggest(box, withTerms) {
  asking?.abort();
  const { signal } = (asking = new AbortController());
  const field = box.closest("[data-field]");
  const output = field.querySelector("output");
  const address = new URL(box.closest("[data-terms]").dataset.terms, location.href);
  address.searchParams.set("field", field.dataset.field);
  address.searchParams.set("q", box.value.slice(0, 400));
  const ask = async () => (await fetch(address, { signal })).json();
  try {
    const here = await ask();
    output.textContent = here.reading;
    if (document.activeElement !== box) return;
    show(box, withTerms ? here.terms : []);
    (box.closest(".correcting") ?? listOf(box)).scrollIntoView({ block: "nearest" });
    if (!withTerms || !here.outside) return;
    await new Promise((done) => setTimeout(done, PAUSE));
    if (signal.aborted || document.activeElement !== box) return;
    output.textContent = gettext("Looking it up…");
    address.searchParams.set("outside", "1");
    const outside = await ask();
    output.textContent = outside.reading || here.reading;
    // Below the others, so that what the arrow keys have chosen stays put.
    if (document.activeElement === box) add(box, outside.terms);
  } catch (error) {
    if (error.name === "AbortError") return;
    output.textContent = gettext("Suggestions could not be fetched.");
    if (!address.searchParams.has("outside")) show(box, []);
  }
}

function take(box, { dataset: { wording, authority: link } }) {
  const authority = authorityOf(box);
  box.value = wording;
  if (link) authority.value = authority.dataset.ofTerm = link;
  show(box, []);
  authority.dispatchEvent(new Event("input", { bubbles: true })); // for whatever keeps a draft
  box.dispatchEvent(new Event("change", { bubbles: true }));
  suggest(box, false);
}

// Whether the list has used the key. Enter takes the chosen term, and is left to do what it always does.
export function steerTerms(box, key) {
  if (!box.matches(BOX)) return false;
  if (key === "Escape") suggest(box, false); // or an answer that is on its way would open the list again
  if (!isOpen(box)) return false;
  const list = listOf(box);
  const chosen = list.querySelector('[aria-selected="true"]');
  if (key === "Escape") show(box, []);
  if ((key === "Enter" || key === "Tab") && chosen) take(box, chosen);
  if (key !== "ArrowDown" && key !== "ArrowUp") return false;
  const next = key === "ArrowUp" ? chosen?.previousElementSibling : (chosen ? chosen.nextElementSibling ?? chosen : list.firstChild);
  chosen?.removeAttribute("aria-selected");
  next?.setAttribute("aria-selected", true);
  next?.scrollIntoView({ block: "nearest" });
  box.setAttribute("aria-activedescendant", next?.id ?? "");
  return true;
}

document.addEventListener(
  "input",
  ({ target }) => {
    if (!target.matches(BOX)) return;
    const authority = authorityOf(target);
    if (authority.value === authority.dataset.ofTerm) authority.value = ""; // it belonged to the term, now changed
    listOf(target).querySelector("[aria-selected]")?.removeAttribute("aria-selected");
    suggest(target, true);
  },
  { capture: true }, // before a draft is kept
);

document.addEventListener("focusout", ({ target }) => {
  // Later, so that what is being clicked does not move from under the pointer.
  if (target.matches(BOX)) setTimeout(() => isOpen(target) && document.activeElement !== target && show(target, []), 150);
});

document.addEventListener("mousedown", (event) => {
  const option = event.target.closest("[data-terms] .terms li");
  if (!option) return;
  event.preventDefault();
  take(boxOf(option.parentElement), option);
});
