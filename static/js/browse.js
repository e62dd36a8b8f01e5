// "/" goes to the search box, and the arrow keys move through the grid.
document.addEventListener("keydown", (event) => {
  if (event.target.matches("input, select, textarea") || event.ctrlKey || event.metaKey || event.altKey) return;
  if (shortcutsOf(event).includes("/")) {
    event.preventDefault();
    return document.querySelector("[name=q]").select();
  }
  const grid = event.target.closest(".grid");
  if (!grid) return;
  const columns = getComputedStyle(grid).gridTemplateColumns.split(" ").length;
  const step = stepInGrid(event.key, columns);
  if (!step) return;
  event.preventDefault();
  const cards = [...grid.querySelectorAll("a")];
  cards[cards.indexOf(event.target) + step]?.focus();
});

document.querySelector("[name=sort]").addEventListener("change", ({ target }) => target.form.requestSubmit());
// Empty boxes would only clutter the address.
document.querySelector("#narrowing").addEventListener("formdata", ({ formData }) => {
  for (const [name, value] of [...formData]) if (!value) formData.delete(name);
});
if (matchMedia("(max-width: 60rem)").matches) document.querySelector(".refine").open = false;
