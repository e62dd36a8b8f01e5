// The review desk: moving between fields, keeping drafts, saving in the background, and having the next object ready.
import { addValue, startCorrecting } from "./review-corrections.js";
import { steerTerms } from "./terms.js";
import { isTyping } from "./review-keys.js";

const RENEW_AFTER_MS = 5 * 60 * 1000;
const GIVE_UP_AFTER_MS = 20 * 1000;
const one = (selector) => document.querySelector(selector);
const fields = () => [...document.querySelectorAll(".field")];
const chosenIn = (field) => field.querySelector("[type=radio]:checked");
const undecided = () => fields().filter((field) => "open" in field.dataset && !chosenIn(field));
const parse = async (reply) => new DOMParser().parseFromString(await reply.text(), "text/html");
let ahead = null;
let renewed = 0;
const seen = new WeakSet();

// Unsaved choices are kept in this browser, so that a lost connection or sign-in loses no typing.
const CHOICE = /^(action|value|qualifier|citation|authority|also|reply)-|^flag-note$/;
const prefixOf = (desk) => `review-draft ${desk.dataset.person} `;
const draftKey = (desk) => prefixOf(desk) + desk.dataset.item;

function keepDraft(desk) {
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

function restoreDraft(desk) {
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
function pointToOtherDraft(desk) {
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

function post(url, body) {
  // From the cookie, since signing in again in another tab changes the token.
  const token = /(?:^|; )csrftoken=([^;]+)/.exec(document.cookie)?.[1];
  if (token) body?.delete("csrfmiddlewaretoken");
  const headers = { Accept: "application/json", "X-CSRFToken": token ?? "" };
  return fetch(url, { method: "POST", body, headers, signal: AbortSignal.timeout(GIVE_UP_AFTER_MS) });
}

function loadAhead() {
  renewed = Date.now();
  const loading = post(one(".desk").dataset.ahead).then(parse);
  loading.then((page) => {
    const source = page.querySelector(".plate img")?.getAttribute("src");
    if (source) new Image().src = source;
  }, () => {});
  ahead = loading.catch(() => null);
}

function showOutcome(field) {
  const chosen = chosenIn(field);
  field.querySelector(".outcome").textContent = chosen ? `✓ ${chosen.dataset.outcome}` : "";
  field.querySelector(".taken")?.remove();
  const offered = chosen?.parentElement.querySelector("bdi");
  if (!offered) return;
  const taken = Object.assign(document.createElement("p"), { className: "taken" });
  taken.append("→ ", offered.cloneNode(true));
  field.querySelector(".sides").children[2].append(taken);
}

// A field has been seen once the start of its proposal has been in the window, clear of the buttons.
function noteSeen() {
  const bottom = Math.min(innerHeight, one(".desk footer").getBoundingClientRect().top);
  for (const field of fields()) {
    const box = (field.querySelector(".sides .model-text") ?? field).getClientRects()[0];
    if (box && box.top >= 0 && box.bottom <= bottom) seen.add(field);
  }
}

// Accept all takes nothing that has not been on screen. It shows that first.
function showUnseen() {
  noteSeen();
  const unseen = fields().find((field) => "acceptedWithAll" in field.dataset && !chosenIn(field) && !seen.has(field));
  if (!unseen) return false;
  scrollBy(0, unseen.getBoundingClientRect().top);
  noteSeen();
  one("#said").textContent = gettext("Not saved yet: these were out of view. Press Y again to accept.");
  return true;
}

// Once asked for, the evidence stays open from field to field and object to object.
function showEvidence() {
  for (const grounds of document.querySelectorAll("details.grounds")) grounds.open = sessionStorage.evidence === "open";
}

function arrive() {
  const desk = one(".desk");
  if (!("refused" in one("#sheet").dataset)) restoreDraft(desk);
  pointToOtherDraft(desk);
  fields().forEach(showOutcome);
  showEvidence();
  scrollTo(0, 0);
  const corrected = fields().find((field) => chosenIn(field)?.value === "correct");
  const moved = one(".field[data-changed]");
  (moved ?? corrected ?? undecided()[0] ?? one(".field:not([data-decided])") ?? fields()[0])?.focus({ preventScroll: !moved });
  noteSeen();
  loadAhead();
}

function turnTo(page, url) {
  one("main").replaceWith(page.querySelector("main"));
  document.title = page.title;
  history.replaceState(null, "", url);
  arrive();
}

async function goOn({ said, next, stamp, undo }) {
  let page = await ahead;
  if (!stamp || page?.querySelector(".desk")?.dataset.stamp !== stamp) page = stamp && (await fetch(next).then(parse, () => null));
  if (!page?.querySelector(".desk")) return location.assign(next);
  turnTo(page, next);
  one("#said").textContent = said;
  one("[form=undo]").hidden = !undo;
  one("#undoes").hidden = !undo;
  if (!undo) return;
  one("#undo").action = undo.url;
  one("#undoes bdi").textContent = undo.name;
}

async function save(sheet, button) {
  const desk = one(".desk");
  const url = sheet.getAttribute("action");
  keepDraft(desk);
  // The preload reserves too, and must not cross with the save.
  const body = new FormData(sheet, button);
  await ahead;
  const reply = await post(url, body).catch(() => null);
  const isSignedOut = reply && (reply.redirected || reply.status === 403);
  if (reply?.ok && !isSignedOut) {
    if (!["skip", "flag"].includes(button?.name)) localStorage.removeItem(draftKey(desk));
    return goOn(await reply.json());
  }
  const outage = reply?.status === 503 ? await reply.json().then(({ cause }) => cause, () => null) : null;
  const page = reply && !isSignedOut && reply.status !== 503 && (await parse(reply));
  if (page && page.querySelector(".desk")) return turnTo(page, url);
  sheet.querySelector("dialog").close();
  one("#unsent").hidden = isSignedOut;
  one("#unsent span").textContent = outage ?? gettext("The site did not answer.");
  one("#signed-out").hidden = !isSignedOut;
  sheet.removeAttribute("aria-busy");
}

function changed() {
  // A box reports its change as the saved page leaves, which would bring the draft back.
  if (one("#sheet").hasAttribute("aria-busy")) return;
  fields().forEach(showOutcome);
  keepDraft(one(".desk"));
  if (Date.now() - renewed > RENEW_AFTER_MS) loadAhead();
}

function move(by) {
  (fields()[fields().indexOf(one(".here")) + by] ?? one(".here"))?.focus();
}

function finishTyping() {
  const open = undecided();
  const below = open.find((field) => fields().indexOf(field) > fields().indexOf(one(".here")));
  if (open.length) (below ?? open[0]).focus();
  else one('[data-key="Enter"]').click();
}

document.addEventListener(
  "keydown",
  (event) => {
    const { key, target } = event;
    if (event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
    const use = (act) => (event.preventDefault(), event.repeat && key === "Enter" ? null : act());
    // While a save is under way, a key would land on an object that is about to leave.
    if (one("#sheet").hasAttribute("aria-busy")) return key.length === 1 || key === "Enter" ? event.preventDefault() : null;
    if (target.closest("dialog")) return key === "Enter" && isTyping(target) ? use(() => one("[name=flag]").click()) : null;
    if (steerTerms(target, key)) return event.preventDefault();
    if (target.list && key.startsWith("Arrow")) return;
    const step = { ArrowDown: 1, ArrowUp: -1, Escape: 0 }[key];
    if (step !== undefined && !target.closest(".masthead")) return use(() => move(step));
    if (isTyping(target)) return key === "Enter" ? use(finishTyping) : null;
    const chosen = one(".here") && chosenIn(one(".here"));
    if ((key === "Backspace" || key === "Delete") && chosen) use(() => ((chosen.checked = false), changed()));
  },
  { capture: true },
);

document.addEventListener("focusin", ({ target }) => {
  const field = target.closest(".field");
  if (field) for (const each of fields()) each.classList.toggle("here", each === field);
});

document.addEventListener("click", ({ target }) => {
  if (target.matches('.field [value="correct"]')) startCorrecting(target.closest(".field").querySelector(".correcting"));
  document.getElementById(target.closest("[data-opens]")?.dataset.opens)?.showModal();
  if (target.closest("[data-closes]")) target.closest("dialog").close();
});

document.addEventListener(
  "toggle",
  ({ target }) => {
    if (!target.matches(".here .grounds")) return;
    sessionStorage.evidence = target.open ? "open" : "";
    showEvidence();
  },
  { capture: true },
);

document.addEventListener("pressed", ({ target }) => {
  const reply = target.value === "reject" && target.closest(".field")?.querySelector(".reply");
  if (reply) reply.focus();
  else if (target.type === "radio" && target.value !== "correct") move(1);
});

for (const type of ["input", "change"]) document.addEventListener(type, ({ target }) => target.closest("#sheet") && changed());

document.addEventListener("submit", (event) => {
  const sheet = event.target;
  if (sheet.id !== "sheet") return;
  event.preventDefault();
  if (sheet.hasAttribute("aria-busy")) return;
  if (!event.submitter?.name && !fields().some(chosenIn)) {
    one("#said").textContent = gettext("Nothing is chosen yet. Press ? for the keys.");
    return;
  }
  if (event.submitter?.name === "accept_all" && showUnseen()) return;
  sheet.setAttribute("aria-busy", true);
  save(sheet, event.submitter);
});

for (const type of ["scroll", "resize", "focusin"]) addEventListener(type, noteSeen, { passive: true });

arrive();
