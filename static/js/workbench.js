// The workbench's keys and forms. Keys pressed while an input method composes never get here: see site.js.
(() => {
  const bench = document.querySelector(".workbench");
  const forms = [...document.querySelectorAll(".pair-form")];
  const openForm = () => forms.find((form) => !form.hidden);
  const openerOf = (form) => document.querySelector(`[aria-controls="${form.id}"]`);
  const typedIn = (form) => [...form.querySelectorAll("textarea, select, input:not([type=hidden])")];
  const stateOf = (box) => (box.matches("[type=checkbox], [type=radio]") ? "checked" : "value");
  const draftKey = (form) => `pair ${bench.dataset.user} ${bench.dataset.pair} ${form.id}`;

  function show(wanted) {
    for (const form of forms) {
      form.hidden = form !== wanted;
      openerOf(form).setAttribute("aria-expanded", !form.hidden);
    }
    const first = wanted?.querySelector("[data-first]");
    first?.focus();
    if (first?.matches("textarea")) first.setSelectionRange(first.value.length, first.value.length);
  }

  function close() {
    show(null);
    document.activeElement.blur();
  }

  function followChoices(form) {
    const language = form.elements.language?.selectedOptions[0];
    if (!language) return;
    for (const box of form.querySelectorAll("textarea")) Object.assign(box, { lang: language.value, dir: language.dataset.dir });
    form.elements.options.disabled = document.getElementById("new-options").hidden = form.elements.kind.value !== "mcq";
  }

  // What is typed outlives a reload, a lost connection or a sign-in, until the server says that it was saved.
  const saved = [...document.querySelectorAll("[data-saved]")].map((one) => one.dataset.saved);
  for (const key of Object.keys(sessionStorage).filter((key) => key.startsWith("pair "))) {
    if (saved.includes(JSON.parse(sessionStorage[key]).requestKey)) sessionStorage.removeItem(key);
  }

  // A draft keeps the version that it was typed on, so the server notices whatever was saved since.
  function keepDraft(form) {
    const values = {};
    for (const box of typedIn(form)) (values[box.name] ??= []).push(box[stateOf(box)]);
    const { version, request_key } = form.elements;
    sessionStorage[draftKey(form)] = JSON.stringify({ values, version: version.value, requestKey: request_key.value });
  }

  function restoreDraft(form) {
    const { values, version } = JSON.parse(sessionStorage[draftKey(form)] ?? "{}");
    if (!version) return;
    for (const [name, states] of Object.entries(values)) {
      const boxes = typedIn(form).filter((box) => box.name === name);
      if (boxes.length === states.length) boxes.forEach((box, at) => (box[stateOf(box)] = states[at]));
    }
    form.elements.version.value = version;
    form.hidden = false;
    addEventListener("load", () => form.dispatchEvent(new Event("input")));
  }

  // After a refusal the form holds her changes on the present text. A reload restores that, and sends nothing.
  if (bench?.dataset.refused) {
    if (openForm()) keepDraft(openForm());
    history.replaceState(null, "", bench.dataset.refused);
  }

  for (const form of forms) {
    if (!openForm()) restoreDraft(form);
    followChoices(form);
    form.addEventListener("input", () => (followChoices(form), keepDraft(form)));
    form.addEventListener("submit", () => keepDraft(form));
    openerOf(form).addEventListener("click", () => (form.hidden ? show(form) : close()));
    form.querySelector("[data-close]").addEventListener("click", close);
  }
  if (openForm()) show(openForm());

  document.addEventListener("keydown", (event) => {
    const form = openForm();
    if (form && event.key === "Escape") return close();
    if (form && event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
      event.preventDefault();
      return form.requestSubmit();
    }
    if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
    if (event.target.matches("textarea, select, input:not([type=radio], [type=checkbox])")) return;
    // With a form open only its own keys work, so that a stray letter cannot throw away what was typed.
    const control = (form ?? document).querySelector(shortcutsOf(event).map((name) => `[data-key="${CSS.escape(name.toLowerCase())}"]`));
    if (!control || control.closest("[hidden]")) return;
    event.preventDefault();
    if (form) control.focus();
    control.click();
  });
})();
