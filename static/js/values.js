// A second key, pressed before the next value has come, was not meant for this one.
let isSent = false;
addEventListener("pageshow", () => (isSent = false));
document.addEventListener("submit", (event) => {
  if (!event.target.matches("[data-once]")) return;
  if (isSent) event.preventDefault();
  isSent = true;
  setTimeout(() => (isSent = false), 10_000); // the page stays if its loading is stopped
});

document.addEventListener("keydown", ({ key, target }) => {
  if (key === "Escape" && target.id === "search") target.blur();
});

// The choice of wording lasts through a search and a skip.
document.addEventListener("change", ({ target }) => {
  if (target.name !== "preferred") return;
  const value = target.checked ? "1" : "";
  for (const kept of document.querySelectorAll('[type="hidden"][name="preferred"]')) kept.value = value;
  for (const link of document.querySelectorAll('a[data-key="s"]')) {
    const address = new URL(link.href);
    address.searchParams.set("preferred", value);
    link.href = address;
  }
});
