// Unsaved choices are kept in this browser, so that a lost connection or sign-in loses no typing.
import { addValue } from "./review-corrections.js";

const CHOICE = /^(action|value|qualifier|citation|authority|also)-|^flag-note$/;
const prefixOf = (desk) => `review-draft ${desk.dataset.person} `;
export const draftKey = (desk) => prefixOf(desk) + desk.dataset.item;

export function keepDraft(desk) {
  const sheet = desk.querySelector("#sheet");
  const form = new FormData(sheet);
  const entries = [...form].filter(([name]) => CHOICE.test(name));
  // A choice holds only for what was on the page when it was made, so that is kept with it.
  const seen = [...form].filter(([name]) => name === "version" || (name.startsWith("shown-") && form.has(name.replace("shown", "action"))));
  const hasTyping = entries.some(([name, value]) => name.startsWith("action-") && value === "correct");
  const draft = { entries, seen, part: form.get("part"), hasTyping, url: sheet.getAttribute("action"), title: desk.querySelector("h1").textContent };
  try {
    if (entries.some(([, value]) => value)) localStorage.setItem(draftKey(desk), JSON.stringify(draft));
    else localStorage.removeItem(draftKey(desk));
  } catch {
    // The store is full. The typing is still on the page.
  }
}

export function restoreDraft(desk) {
  const draft = JSON.parse(localStorage.getItem(draftKey(desk)));
  if (!draft) return;
  const counts = {};
  for (const [name, value] of draft.entries) {
    const controls = () => [...desk.querySelectorAll(`[name="${CSS.escape(name)}"]`)];
    const [first] = controls();
    if (!first) continue;
    if (first.type !== "text") {
      for (const control of controls()) control.checked = control.value === value;
      continue;
    }
    const at = (counts[name] = (counts[name] ?? -1) + 1);
    if (at === controls().length) addValue(first.closest(".correcting"));
    controls()[at].value = value;
  }
  const { elements } = desk.querySelector("#sheet");
  const version = elements.version.value;
  elements.version.value = 0; // unless the draft says otherwise, its first save is refused
  for (const [name, value] of draft.seen ?? []) if (elements[name] && draft.part === elements.part.value) elements[name].value = value;
  desk.querySelector("#restored").hidden = false;
  desk.querySelector("#restored strong").hidden = elements.version.value === version;
}

// The object that was open may have gone to a colleague since, and then never comes round again.
export function pointToOtherDraft(desk) {
  const notice = desk.querySelector("#elsewhere");
  const key = Object.keys(localStorage).find(
    (one) => one.startsWith(prefixOf(desk)) && one !== draftKey(desk) && JSON.parse(localStorage[one]).hasTyping,
  );
  notice.hidden = !key;
  if (!key) return;
  const { url, title } = JSON.parse(localStorage[key]);
  Object.assign(notice.querySelector("a"), { href: url, textContent: title });
  notice.querySelector("button").onclick = () => {
    localStorage.removeItem(key);
    pointToOtherDraft(desk);
  };
}
