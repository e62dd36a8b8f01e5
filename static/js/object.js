// What is typed on an object's page is kept in this tab until it is saved, whatever becomes of the connection.
import { steerTerms } from "./terms.js";

const forms = [...document.querySelectorAll("form[data-draft]")];
const boxes = (form) => [...form.querySelectorAll("textarea, input:not([type=hidden])")];
const basis = (form) => [...form.querySelectorAll("[name=version], [name=seen]")];
const keyOf = (form) => `draft ${document.body.dataset.person} ${form.getAttribute("action")}`;
const saved = document.querySelector(".notice.success") && sessionStorage.sent;
if (saved) sessionStorage.removeItem(sessionStorage.sent);
sessionStorage.removeItem("sent");

for (const form of forms) {
  const draft = JSON.parse(sessionStorage.getItem(keyOf(form)));
  const fold = form.closest("details");
  const shown = basis(form).map((part) => part.value);
  if (draft && !fold?.open) {
    draft.typed.forEach((text, at) => boxes(form)[at] && (boxes(form)[at].value = text));
    // As it was when the typing began, so that a colleague's edit since then is noticed.
    for (const part of basis(form)) part.value = draft[part.name] ?? "unknown";
    if (fold) fold.open = true;
  }
  form.addEventListener("input", () => {
    const typed = boxes(form).map((box) => box.value);
    sessionStorage.setItem(keyOf(form), JSON.stringify({ typed, ...Object.fromEntries(basis(form).map((part) => [part.name, part.value])) }));
  });
  form.addEventListener("submit", () => (sessionStorage.sent = keyOf(form)));
  form.addEventListener("reset", () => {
    sessionStorage.removeItem(keyOf(form));
    basis(form).forEach((part, at) => (part.value = shown[at])); // a reset leaves hidden values alone
    if (fold) fold.open = false;
    fold?.querySelector("summary").focus();
  });
  fold?.addEventListener("toggle", () => fold.open && boxes(form)[0].focus());
}

// A wording may run to several lines, but Enter saves it as it would a single one.
document.addEventListener("keydown", (event) => {
  if (steerTerms(event.target, event.key)) return event.preventDefault();
  if (event.key === "Enter" && !event.shiftKey && event.target.name === "wording") {
    event.preventDefault();
    event.target.form.requestSubmit();
  }
  const typing = event.target.matches("input, textarea, select");
  if (shortcutsOf(event).includes("z") && !typing && !event.ctrlKey && !event.metaKey) document.querySelector("a[data-zoom]")?.click();
});
