// Which part of a drawing is in sight, as mouse, wheel and fingers move it.

const [LEAST, MOST] = [0.2, 2];
const MARGIN = 20;

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

export class Camera {
  x = 0;
  y = 0;
  scale = 1;
  /** Whether the last press moved, and so was no click. */
  dragged = false;
  #pointers = new Map();
  #waiting = [];

  constructor(port, onchange) {
    Object.assign(this, { port, onchange });
    port.onpointerdown = (event) => {
      if (event.button) return;
      if (event.isPrimary) this.#pointers.clear();
      this.#pointers.set(event.pointerId, this.#point(event));
      this.dragged = false;
    };
    port.onpointermove = (event) => this.#move(event);
    port.onpointerup = port.onpointercancel = (event) => this.#pointers.delete(event.pointerId);
    port.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    new ResizeObserver(() => {
      for (const move of this.#waiting.splice(0)) move();
      onchange();
    }).observe(port);
  }

  get transform() {
    return `translate(${Math.round(this.x)}px, ${Math.round(this.y)}px) scale(${this.scale})`;
  }

  get sight() {
    const { x, y, scale, port } = this;
    return {
      left: -x / scale,
      top: -y / scale,
      right: (port.clientWidth - x) / scale,
      bottom: (port.clientHeight - y) / scale,
    };
  }

  pan(right, down) {
    this.x += right;
    this.y += down;
    this.onchange();
  }

  zoom(factor, [x, y] = [this.port.clientWidth / 2, this.port.clientHeight / 2]) {
    const change = clamp(this.scale * factor, LEAST, MOST) / this.scale;
    this.scale *= change;
    this.pan((x - this.x) * (1 - change), (y - this.y) * (1 - change));
  }

  /** Show all of a drawing or, if that would take a scale under `least`, the part around the box `start`. */
  fit(size, start, least = LEAST) {
    const { clientWidth: width, clientHeight: height } = this.port;
    // A hidden port has no size yet.
    if (!width) return void (this.#waiting = [() => this.fit(size, start, least)]);
    this.scale = clamp(Math.min((width - 2 * MARGIN) / size.width, (height - MARGIN) / size.height), least, 1.1);
    const spare = height - size.height * this.scale;
    this.x = Math.max((width - size.width * this.scale) / 2, MARGIN);
    this.y = spare >= 0 ? spare / 2 : clamp(height / 2 - start.y * this.scale, spare - MARGIN, MARGIN);
    this.onchange();
  }

  /** Move as little as brings a box into sight. Its `y` is its middle. */
  include(box) {
    if (!this.port.clientWidth) return void this.#waiting.push(() => this.include(box));
    const { left, top, right, bottom } = this.sight;
    const shift = (low, high, first, last) => Math.max(Math.min(0, last - high), first - low) * this.scale;
    const half = box.height / 2 + 4;
    this.pan(
      shift(box.x - MARGIN, box.x + box.width + 2 * MARGIN, left, right),
      shift(box.y - half, box.y + half, top, bottom),
    );
  }

  #point({ clientX, clientY }) {
    const { left, top } = this.port.getBoundingClientRect();
    return [clientX - left, clientY - top];
  }

  #move(event) {
    if (!event.buttons) this.#pointers.delete(event.pointerId);
    const [before, now] = [this.#pointers.get(event.pointerId), this.#point(event)];
    const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
    if (!before || (!this.dragged && distance(before, now) < 5)) return;
    // Capturing at the press would take the click away from the node.
    this.port.setPointerCapture(event.pointerId);
    this.dragged = true;
    const other = [...this.#pointers].find(([id]) => id !== event.pointerId)?.[1];
    this.#pointers.set(event.pointerId, now);
    const share = other ? 0.5 : 1;
    this.pan((now[0] - before[0]) * share, (now[1] - before[1]) * share);
    if (other)
      this.zoom(distance(now, other) / (distance(before, other) || 1), [
        (now[0] + other[0]) / 2,
        (now[1] + other[1]) / 2,
      ]);
  }

  /** Until the drawing has the focus, a plain wheel scrolls the page. A touchpad's pinch comes with `ctrlKey`. */
  #wheel(event) {
    const zooms = event.ctrlKey || event.metaKey;
    if (!zooms && document.activeElement !== this.port) return;
    event.preventDefault();
    const pixels = event.deltaMode ? 20 : 1;
    if (zooms) this.zoom(Math.exp(-clamp(event.deltaY * pixels, -25, 25) / 100), this.#point(event));
    else this.pan(-event.deltaX * pixels, -event.deltaY * pixels);
  }
}
