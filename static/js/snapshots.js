// Counts describe the choices as they were sent, so a change puts freezing off until the next count.
document.addEventListener("input", (event) => {
  event.target.closest("#recipe")?.parentElement.classList.add("uncounted");
});
