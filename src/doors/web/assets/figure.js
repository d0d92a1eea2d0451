// Pan and zoom for pictures. Panning is plain scrolling, so touch and the keyboard have it by themselves.

const STEP = 1.3;
const LARGEST = 3;
/** A picture that fits only when it is smaller than this cannot be read, and its outline is shown instead. */
const LEGIBLE = 0.6;
/** A press that moves further, in pixels, is a drag and no click. */
const SLACK = 4;

/**
 * @param {Element} figure
 * @param {HTMLElement} viewport
 * @param {SVGSVGElement} svg
 * @returns {void}
 */
function enliven(figure, viewport, svg) {
  const { width, height } = svg.viewBox.baseVal;
  let scale = 1;
  const tallest = () => parseFloat(getComputedStyle(viewport).maxHeight) - 2;
  const fitting = () => Math.min(1, (viewport.offsetWidth - 3) / width, tallest() / height);

  /**
   * Keeps the point of the picture that is at `at` on the screen where it is; by default, the middle.
   * @param {number} wanted
   * @param {{ x: number, y: number }} [at]
   * @returns {void}
   */
  function zoom(wanted, at) {
    const [frame, before] = [viewport.getBoundingClientRect(), svg.getBoundingClientRect()];
    const { x, y } = at ?? { x: frame.x + frame.width / 2, y: frame.y + frame.height / 2 };
    scale = Math.min(LARGEST, Math.max(fitting(), wanted));
    Object.assign(svg.style, { width: `${width * scale}px`, height: `${height * scale}px` });
    const [after, growth] = [svg.getBoundingClientRect(), (width * scale) / (before.width || 1)];
    viewport.scrollBy(after.x + (x - before.x) * growth - x, after.y + (y - before.y) * growth - y);
  }

  /** @type {Record<string, () => void>} */
  const actions = { in: () => zoom(scale * STEP), out: () => zoom(scale / STEP), fit: () => zoom(0) };
  for (const button of figure.querySelectorAll("button")) {
    button.addEventListener("click", actions[button.dataset.zoom ?? "fit"]);
  }
  viewport.addEventListener("keydown", (event) => {
    const action = { "+": "in", "=": "in", "-": "out", 0: "fit" }[event.key];
    if (action && !event.ctrlKey && !event.metaKey) actions[action]();
  });
  // A pinch on a touchpad arrives as the wheel with Ctrl.
  viewport.addEventListener(
    "wheel",
    (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      zoom(scale * Math.exp(-Math.max(-30, Math.min(30, event.deltaY)) / 100), event);
    },
    { passive: false },
  );

  let spread = 0;
  viewport.addEventListener("touchstart", () => (spread = 0), { passive: true });
  viewport.addEventListener(
    "touchmove",
    ({ touches: [a, b] }) => {
      if (!b) return;
      const now = Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
      const between = { x: (a.clientX + b.clientX) / 2, y: (a.clientY + b.clientY) / 2 };
      if (spread) zoom((scale * now) / spread, between);
      spread = now;
    },
    { passive: true },
  );

  let dragged = 0;
  viewport.addEventListener("pointerdown", () => (dragged = 0));
  viewport.addEventListener("pointermove", (event) => {
    if (event.pointerType !== "mouse" || event.buttons !== 1) return;
    dragged += Math.hypot(event.movementX, event.movementY);
    // The capture also keeps the click from reaching a link.
    if (dragged > SLACK) viewport.setPointerCapture(event.pointerId);
    viewport.scrollBy(-event.movementX, -event.movementY);
  });
  viewport.addEventListener("dragstart", (event) => event.preventDefault());

  // Again whenever the width changes: a phone is turned, or a folded section is opened.
  let openedAt = 0;
  let hasChosen = false;
  const [outline, drawing] = [...figure.children].filter((child) => child instanceof HTMLDetailsElement);
  const open = () => {
    if (viewport.offsetWidth === openedAt || viewport.offsetWidth === 0) return;
    openedAt = viewport.offsetWidth;
    viewport.style.height = "";
    zoom(0);
    viewport.style.height = `${viewport.offsetHeight}px`;
    if (!hasChosen) [outline.open, drawing.open] = [scale < LEGIBLE, scale >= LEGIBLE];
    hasChosen = true;
  };
  open();
  new ResizeObserver(() => requestAnimationFrame(open)).observe(viewport);
  addEventListener("beforeprint", () => (drawing.open = true));
}

for (const figure of document.querySelectorAll(".figure")) {
  const [viewport, svg] = [figure.querySelector(".viewport"), figure.querySelector("svg")];
  if (viewport instanceof HTMLElement && svg) enliven(figure, viewport, svg);
}
