// Switching between an object's views, and zooming into one. Listens on the document, as plates come and go.
const MOST = 24;

function showView(button) {
  const plate = button.closest(".plate");
  const figures = plate.querySelectorAll("figure");
  plate.querySelectorAll(".views button").forEach((one, at) => {
    one.setAttribute("aria-pressed", one === button);
    figures[at].hidden = one !== button;
  });
}

function openViewer(link) {
  const viewer = document.createElement("dialog");
  viewer.className = "viewer";
  viewer.setAttribute("aria-label", gettext("The image, to zoom and pan"));
  viewer.innerHTML = `<img draggable="false"><div class="row">
    <button data-press="+">+</button><button data-press="-">−</button>
    <button data-press="0"> <kbd>0</kbd></button><button data-press="Escape"> <kbd>Esc</kbd></button></div>`;
  const [zoomIn, zoomOut, whole, close] = viewer.querySelectorAll("button");
  zoomIn.setAttribute("aria-label", gettext("Zoom in"));
  zoomOut.setAttribute("aria-label", gettext("Zoom out"));
  whole.prepend(gettext("Whole image"));
  close.prepend(gettext("Close"));
  const image = viewer.querySelector("img");
  const shown = link.querySelector("img");
  Object.assign(image, { src: shown.src, alt: shown.alt });
  Object.assign(new Image(), { src: link.href, onload: () => (image.src = link.href) });

  let [scale, x, y] = [1, 0, 0];
  function pan(dx, dy) {
    const within = (offset, side) => Math.max(-1, Math.min(1, offset / ((side * (scale - 1)) / 2 || Infinity))) * ((side * (scale - 1)) / 2);
    [x, y] = [within(x + dx, innerWidth), within(y + dy, innerHeight)];
    image.style.transform = `translate(${x}px, ${y}px) scale(${scale})`;
  }
  // The point under (clientX, clientY) stays where it is.
  function zoom(factor, { clientX = innerWidth / 2, clientY = innerHeight / 2 } = {}) {
    const by = Math.max(1, Math.min(MOST, scale * factor)) / scale;
    scale *= by;
    pan((x - clientX + innerWidth / 2) * (by - 1), (y - clientY + innerHeight / 2) * (by - 1));
  }
  const keys = {
    "+": () => zoom(1.5),
    "=": () => zoom(1.5),
    "-": () => zoom(1 / 1.5),
    0: () => zoom(0),
    ArrowLeft: () => pan(80, 0),
    ArrowRight: () => pan(-80, 0),
    ArrowUp: () => pan(0, 80),
    ArrowDown: () => pan(0, -80),
    Escape: () => viewer.close(),
    z: () => viewer.close(),
  };
  viewer.addEventListener("keydown", (event) => {
    event.stopPropagation(); // the page's own keys rest meanwhile
    const act = shortcutsOf(event).map((name) => keys[name]).find(Boolean);
    if (!act || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    act();
  });
  viewer.addEventListener("click", ({ target }) => keys[target.closest("button")?.dataset.press]?.());
  viewer.addEventListener("wheel", (event) => {
    event.preventDefault();
    zoom(Math.exp(-event.deltaY / 300), event);
  });
  image.addEventListener("dblclick", (event) => zoom(2, event));

  const pointers = new Map();
  const apart = (one, other) => Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY);
  image.addEventListener("pointerdown", (event) => {
    image.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, event);
  });
  image.addEventListener("lostpointercapture", (event) => pointers.delete(event.pointerId));
  image.addEventListener("pointermove", (event) => {
    const before = pointers.get(event.pointerId);
    if (!before) return;
    const other = [...pointers.values()].find((one) => one !== before);
    if (other) zoom(apart(event, other) / (apart(before, other) || 1), other);
    else pan(event.clientX - before.clientX, event.clientY - before.clientY);
    pointers.set(event.pointerId, event);
  });

  viewer.addEventListener("close", () => viewer.remove());
  document.body.append(viewer);
  viewer.showModal();
}

document.addEventListener("click", (event) => {
  const view = event.target.closest(".views button");
  if (view) showView(view);
  const link = event.target.closest("a[data-zoom]");
  if (!link || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  openViewer(link.closest(".plate").querySelector("figure:not([hidden]) a"));
});
