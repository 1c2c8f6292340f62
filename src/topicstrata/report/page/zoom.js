// Zooming and panning by wheel, drag, pinch and keys.

const MOST_ZOOM = 200;
const TAP_SLACK = 5; // Pixels. A pointer that moves less is tapping.

// A point of the unit square is drawn at `scale * point + offset`, in units of the surface's size.
export class Camera {
  constructor() {
    this.reset();
  }

  reset() {
    Object.assign(this, { scale: 1, x: 0, y: 0 });
  }

  // Keeps the point under (x, y) where it is.
  zoom(factor, x = 0.5, y = 0.5) {
    const change = Math.min(Math.max(this.scale * factor, 1), MOST_ZOOM) / this.scale;
    this.scale *= change;
    this.pan((this.x - x) * (change - 1), (this.y - y) * (change - 1));
  }

  pan(dx, dy) {
    const within = (offset) => Math.min(0, Math.max(1 - this.scale, offset));
    Object.assign(this, { x: within(this.x + dx), y: within(this.y + dy) });
  }
}

export function steer(surface, camera, draw, onTap) {
  const pointers = new Map();
  let hasMoved = false;
  const on = (type, listener) => surface.addEventListener(type, listener, { passive: false });
  const inUnits = (x, y) => {
    const { left, top, width, height } = surface.getBoundingClientRect();
    return [(x - left) / width, (y - top) / height];
  };
  // The middle of the one or two pointers that are down, and the distance between them.
  const grip = () => {
    const [first, second = first] = pointers.values();
    return {
      middle: inUnits((first.clientX + second.clientX) / 2, (first.clientY + second.clientY) / 2),
      spread: Math.hypot(first.clientX - second.clientX, first.clientY - second.clientY) || 1,
    };
  };

  on("wheel", (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
    camera.zoom(Math.exp(-pixels / 300), ...inUnits(event.clientX, event.clientY));
    draw();
  });
  on("pointerdown", (event) => {
    if (event.button) return;
    if (event.isPrimary) pointers.clear();
    hasMoved = pointers.size > 0;
    pointers.set(event.pointerId, event);
  });
  on("pointermove", (event) => {
    const last = pointers.get(event.pointerId);
    if (!last || !event.buttons) return;
    hasMoved ||= Math.hypot(event.clientX - last.clientX, event.clientY - last.clientY) > TAP_SLACK;
    if (!hasMoved) return;
    for (const id of pointers.keys()) surface.setPointerCapture(id);
    const before = grip();
    pointers.set(event.pointerId, event);
    const after = grip();
    camera.zoom(after.spread / before.spread, ...before.middle);
    camera.pan(after.middle[0] - before.middle[0], after.middle[1] - before.middle[1]);
    draw();
  });
  for (const type of ["pointerup", "pointercancel"])
    on(type, (event) => pointers.delete(event.pointerId));
  on("dragstart", (event) => event.preventDefault());
  on("click", (event) => {
    if (!hasMoved && !event.target.closest("a")) onTap(...inUnits(event.clientX, event.clientY));
  });
  on("keydown", (event) => {
    const step = {
      ArrowLeft: [0.1, 0],
      ArrowRight: [-0.1, 0],
      ArrowUp: [0, 0.1],
      ArrowDown: [0, -0.1],
    }[event.key];
    const factor = { "+": 1.6, "=": 1.6, "-": 1 / 1.6 }[event.key];
    if (event.ctrlKey || event.metaKey || event.altKey || !(step || factor)) return;
    event.preventDefault();
    if (step) camera.pan(...step);
    else camera.zoom(factor);
    surface.focus();
    draw();
  });
}
