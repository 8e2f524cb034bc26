// Draws the circles. Only those on screen are visited, and a circle opens once it is large enough to show its inside,
// so the cost of a frame depends on the window and not on the graph.
/* exported GraphMap */

const OPENING_RADIUS = { community: 70, file: 22, symbol: Infinity };
const LABEL_RADIUS = { community: 9, file: 12, symbol: 5 };
const MAX_LABELS = 220;
const MAX_BRIDGES = 80;
const MAX_SPOKES = 600;
const FLIGHT_MILLISECONDS = 350;

class GraphMap {
  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Model} model
   */
  constructor(canvas, model) {
    this.canvas = canvas;
    this.pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    this.model = model;
    this.width = canvas.clientWidth;
    this.height = canvas.clientHeight;
    this.view = this.viewOf(model.world);
    /** @type {Circle | null} */
    this.selected = null;
    /** @type {Circle[]} */
    this.drawn = [];
    this.frame = 0;
  }

  /** @param {Circle} circle */
  viewOf(circle) {
    const radius = Math.max(circle.radius * 1.08, 45);
    return { x: circle.x, y: circle.y, scale: Math.min(this.width, this.height) / 2 / radius };
  }

  /** @param {Circle | null} circle */
  select(circle) {
    this.selected = circle;
    const shown = circle?.level === "symbol" ? circle.parent : circle;
    const [from, to, started] = [this.view, this.viewOf(shown ?? this.model.world), performance.now()];
    const step = () => {
      const done = 1 - (1 - Math.min(1, (performance.now() - started) / FLIGHT_MILLISECONDS)) ** 3;
      const between = (/** @type {number} */ one, /** @type {number} */ other) => one + (other - one) * done;
      this.view = { x: between(from.x, to.x), y: between(from.y, to.y), scale: 1 / between(1 / from.scale, 1 / to.scale) };
      this.draw();
      if (done < 1) this.schedule(step);
    };
    this.schedule(step);
  }

  /**
   * Moves by some pixels, and zooms about a point of the window.
   * @param {{ dx?: number, dy?: number, factor?: number, x?: number, y?: number }} change
   */
  move({ dx = 0, dy = 0, factor = 1, x = 0, y = 0 }) {
    const old = this.view;
    const scale = Math.min(60, Math.max(this.viewOf(this.model.world).scale / 2, old.scale * factor));
    const shift = 1 / old.scale - 1 / scale;
    this.view = {
      x: old.x - dx / scale + (x - this.width / 2) * shift,
      y: old.y - dy / scale + (y - this.height / 2) * shift,
      scale,
    };
    this.schedule(this.draw.bind(this));
  }

  /** @param {() => void} step */
  schedule(step) {
    cancelAnimationFrame(this.frame);
    this.frame = requestAnimationFrame(step);
  }

  /**
   * The innermost circle that is drawn at a point of the window.
   * @param {number} x
   * @param {number} y
   */
  circleAt(x, y) {
    const isUnder = (/** @type {Circle} */ circle) => {
      const place = this.project(circle);
      return Math.hypot(place.x - x, place.y - y) <= place.radius + 1;
    };
    return this.drawn.findLast(isUnder) ?? null;
  }

  /** @param {Circle} circle */
  project({ x, y, radius }) {
    const { view } = this;
    return {
      x: (x - view.x) * view.scale + this.width / 2,
      y: (y - view.y) * view.scale + this.height / 2,
      radius: radius * view.scale,
    };
  }

  draw() {
    [this.width, this.height] = [this.canvas.clientWidth, this.canvas.clientHeight];
    const [width, height] = [Math.round(this.width * devicePixelRatio), Math.round(this.height * devicePixelRatio)];
    if (this.canvas.width !== width || this.canvas.height !== height) Object.assign(this.canvas, { width, height });
    this.pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    this.pen.clearRect(0, 0, this.width, this.height);
    this.drawn = [];
    this.drawBridges();
    for (const community of this.model.communities) this.drawCircle(community, community.hue);
    const neighbours = this.selected ? this.drawSpokes(this.selected) : [];
    this.drawLabels(neighbours);
  }

  /**
   * @param {Circle} circle
   * @param {number} hue
   */
  drawCircle(circle, hue) {
    const { x, y, radius } = this.project(circle);
    if (x + radius < 0 || y + radius < 0 || x - radius > this.width || y - radius > this.height) return;
    this.drawn.push(circle);
    const isOpen = radius > OPENING_RADIUS[circle.level] && circle.children.length > 0;
    const lightness = isOpen ? (circle.level === "file" ? 23 : 14) : circle.level === "symbol" ? 62 : 44;
    this.pen.fillStyle = `hsl(${String(hue)} ${isOpen ? "35" : "52"}% ${String(lightness)}%)`;
    if (radius < 1.5) {
      this.pen.fillRect(x - radius, y - radius, 2 * radius, 2 * radius);
      return;
    }
    this.pen.beginPath();
    this.pen.arc(x, y, radius, 0, 2 * Math.PI);
    this.pen.fill();
    if (isOpen) for (const child of circle.children) this.drawCircle(child, hue);
  }

  drawBridges() {
    const { selected, model } = this;
    // Close up, they would only be lines from nowhere to nowhere.
    const isCloseUp = this.view.scale > 3 * this.viewOf(model.world).scale;
    if (selected ? selected.level !== "community" : isCloseUp) return;
    const bridges = model.bridges.filter(({ ends }) => !selected || ends.includes(selected)).slice(0, MAX_BRIDGES);
    for (const { ends, weight } of bridges) {
      this.drawLine(ends[0], ends[1], "#8fa3c833", 0.5 + 5 * Math.sqrt(weight / bridges[0].weight));
    }
  }

  /**
   * Returns the circles to label first.
   * @param {Circle} circle
   */
  drawSpokes(circle) {
    const connections = this.model.connections(circle).slice(0, MAX_SPOKES);
    for (const { other, isOutgoing } of connections) this.drawLine(circle, other, isOutgoing ? "#ffc46baa" : "#7cc8ffaa", 1);
    const { x, y, radius } = this.project(circle);
    this.pen.beginPath();
    this.pen.arc(x, y, radius + 2, 0, 2 * Math.PI);
    [this.pen.strokeStyle, this.pen.lineWidth] = ["#fff", 2];
    this.pen.stroke();
    return [circle, ...connections.map(({ other }) => other)];
  }

  /**
   * @param {Circle} from
   * @param {Circle} to
   * @param {string} colour
   * @param {number} width
   */
  drawLine(from, to, colour, width) {
    const [start, end] = [this.project(from), this.project(to)];
    [this.pen.strokeStyle, this.pen.lineWidth] = [colour, width];
    this.pen.beginPath();
    this.pen.moveTo(start.x, start.y);
    this.pen.lineTo(end.x, end.y);
    this.pen.stroke();
  }

  /**
   * The largest circles are labelled first, and a label that would cover another is left out.
   * @param {Circle[]} first
   */
  drawLabels(first) {
    const large = this.drawn.filter((circle) => circle.radius * this.view.scale > LABEL_RADIUS[circle.level]);
    large.sort((one, other) => other.radius - one.radius);
    /** @type {{ x: number, y: number, half: number }[]} */
    const taken = [];
    Object.assign(this.pen, { textAlign: "center", textBaseline: "middle", lineJoin: "round", lineWidth: 3 });
    Object.assign(this.pen, { strokeStyle: "#0f131ad0", fillStyle: "#eef2f8", font: "12px system-ui, sans-serif" });
    for (const circle of [...first.slice(0, MAX_LABELS / 4), ...large.slice(0, MAX_LABELS)]) {
      const place = this.project(circle);
      const isOpen = place.radius > OPENING_RADIUS[circle.level];
      const [x, y] = [place.x, isOpen ? place.y - place.radius + 8 : place.y];
      const name = circle.level === "community" ? circle.label.replace(/^[^:]*\//, "") : circle.label;
      const text = name.length > 30 ? `${name.slice(0, 29)}…` : name;
      const half = this.pen.measureText(text).width / 2 + 4;
      if (taken.some((other) => Math.abs(other.y - y) < 17 && Math.abs(other.x - x) < other.half + half)) continue;
      taken.push({ x, y, half });
      this.pen.strokeText(text, x, y);
      this.pen.fillText(text, x, y);
    }
  }
}
