// Draws the circles. Only those on screen are visited, and a circle opens once it is large enough to show its inside,
// so the cost of a frame depends on the window and not on the graph.
/* exported GraphMap */

/** In pixels: the radius from which a circle shows its inside, has a label, and has that label at its top. */
const OPENING_RADIUS = { community: 24, file: 26, symbol: Infinity };
const LABEL_RADIUS = { community: 11, file: 9, symbol: 5 };
const HEADING_RADIUS = { community: 170, file: 34, symbol: Infinity };
/** How many of its own radii the window shows around a selected circle. */
const SURROUNDINGS = { community: 1.06, file: 2.2, symbol: 9 };
const SMALLEST_RADIUS = 0.8;
const SQUARE_RADIUS = 2;
const MAX_LABELS = 90;
const MAX_BRIDGES = 60;
const MAX_HOVERED_BRIDGES = 12;
const FLIGHT_MILLISECONDS = 350;

/** @typedef {{ x: number, y: number, halfWidth: number, halfHeight: number }} Box */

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
    /** @type {Circle | null} */
    this.hovered = null;
    /** @type {Neighbours | null} */
    this.neighbours = null;
    /** @type {Bridge[]} */
    this.bridges = [];
    /** @type {Circle[]} */
    this.drawn = [];
    this.frame = 0;
  }

  /** @param {Circle} circle */
  viewOf(circle) {
    const radius = Math.max(circle.radius * SURROUNDINGS[circle.level], 50);
    return { x: circle.x, y: circle.y, scale: Math.min(this.width, this.height) / 2 / radius };
  }

  /** @param {Circle | null} circle */
  select(circle) {
    [this.selected, this.hovered] = [circle, null];
    const shown = circle ?? this.model.world;
    this.neighbours = shown.node < 0 ? null : new Neighbours(this.pen, this.model.connections(shown));
    this.bridges = Model.bridges(shown.children).slice(0, MAX_BRIDGES);
    const [from, to, started] = [this.view, this.viewOf(shown), performance.now()];
    const step = () => {
      const done = 1 - (1 - Math.min(1, (performance.now() - started) / FLIGHT_MILLISECONDS)) ** 3;
      const between = (/** @type {number} */ one, /** @type {number} */ other) => one + (other - one) * done;
      this.view = { x: between(from.x, to.x), y: between(from.y, to.y), scale: 1 / between(1 / from.scale, 1 / to.scale) };
      this.draw();
      if (done < 1) this.schedule(step);
    };
    this.schedule(step);
  }

  /** @param {Circle | null} circle */
  hover(circle) {
    if (circle === this.hovered) return;
    this.hovered = circle;
    // A frame that is due, such as a flight's, must not be replaced.
    if (!this.frame) this.schedule(this.draw.bind(this));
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
    this.frame = requestAnimationFrame(() => {
      this.frame = 0;
      step();
    });
  }

  /**
   * The card or the innermost circle at a point of the window. From afar a community counts as one.
   * @param {number} x
   * @param {number} y
   */
  circleAt(x, y) {
    const isUnder = (/** @type {Circle} */ circle) => {
      const place = this.project(circle);
      return this.isInReach(circle) && Math.hypot(place.x - x, place.y - y) <= place.radius + 1;
    };
    return this.neighbours?.circleAt(x, y) ?? this.drawn.findLast(isUnder) ?? null;
  }

  /**
   * Whether its parent is large enough on screen for it to be named and chosen.
   * @param {Circle} circle
   */
  isInReach({ parent }) {
    return !parent || this.prominence(parent) > HEADING_RADIUS[parent.level];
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
    this.drawCircles(this.model.communities);
    this.drawBridges(this.bridges, "#c9d8f238");
    if (this.hovered) this.drawHovered(this.hovered);
    if (this.selected && this.neighbours) this.drawFocus(this.selected, this.neighbours);
    else this.drawLabels(this.drawn, []);
  }

  /** @param {Circle[]} circles */
  drawCircles(circles) {
    const { pen } = this;
    const open = [];
    let lastColour = "";
    for (const circle of circles) {
      const { x, y, radius } = this.project(circle);
      const isOutside = x + radius < 0 || y + radius < 0 || x - radius > this.width || y - radius > this.height;
      if (isOutside || radius < SMALLEST_RADIUS) continue;
      const isOpen = this.prominence(circle) > OPENING_RADIUS[circle.level] && circle.children.length > 0;
      const colour = GraphMap.colourOf(circle, isOpen);
      // Setting a colour parses it, and a square is much faster to fill than a circle.
      if (colour !== lastColour) pen.fillStyle = lastColour = colour;
      if (radius < SQUARE_RADIUS) {
        pen.fillRect(x - radius * 0.85, y - radius * 0.85, radius * 1.7, radius * 1.7);
      } else {
        pen.beginPath();
        pen.arc(x, y, radius, 0, 2 * Math.PI);
        pen.fill();
      }
      this.drawn.push(circle);
      if (isOpen) open.push(circle);
    }
    for (const circle of open) this.drawCircles(circle.children);
  }

  /**
   * Its radius on screen, for deciding how much of it to show. Tests have to be larger than code.
   * @param {Circle} circle
   */
  prominence({ radius, isTest }) {
    return radius * this.view.scale * (isTest ? 0.4 : 1);
  }

  /**
   * Tests are grey.
   * @param {Circle} circle
   * @param {boolean} isOpen
   */
  static colourOf({ level, hue, isTest }, isOpen) {
    const [saturation, lightness] = isOpen ? [38, level === "file" ? 27 : 16] : [55, level === "symbol" ? 52 : 46];
    const muted = isOpen ? lightness - 3 : 32;
    return `hsl(${String(hue)} ${String(isTest ? 12 : saturation)}% ${String(isTest ? muted : lightness)}%)`;
  }

  /**
   * From rim to rim, each bent a little so that those in one line can be told apart.
   * @param {Bridge[]} bridges
   * @param {string} colour
   */
  drawBridges(bridges, colour) {
    const { pen } = this;
    for (const { from, to, weight } of bridges) {
      const [start, end] = [this.project(from), this.project(to)];
      const length = Math.hypot(end.x - start.x, end.y - start.y);
      // Close up, they would only be lines from nowhere to nowhere.
      if (length > this.width) continue;
      const [across, down] = [(end.x - start.x) / length, (end.y - start.y) / length];
      const [first, last] = [start.radius * 0.85, length - end.radius * 0.85];
      const [middle, bend] = [(first + last) / 2, (last - first) / 7];
      [pen.strokeStyle, pen.lineWidth, pen.lineCap] = [colour, 0.5 + 6 * (weight / bridges[0].weight) ** 0.7, "round"];
      pen.beginPath();
      pen.moveTo(start.x + across * first, start.y + down * first);
      pen.quadraticCurveTo(
        start.x + across * middle - down * bend,
        start.y + down * middle + across * bend,
        start.x + across * last,
        start.y + down * last,
      );
      pen.stroke();
    }
  }

  /** @param {Circle} circle */
  drawHovered(circle) {
    if (circle !== this.selected) this.drawBridges(Model.bridges([circle]).slice(0, MAX_HOVERED_BRIDGES), "#ffc46bb0");
    this.drawRing(circle, "#ffffff90");
  }

  /**
   * @param {Circle} circle
   * @param {string} colour
   */
  drawRing(circle, colour) {
    const { x, y, radius } = this.project(circle);
    [this.pen.strokeStyle, this.pen.lineWidth] = [colour, 2];
    this.pen.beginPath();
    this.pen.arc(x, y, radius + 1, 0, 2 * Math.PI);
    this.pen.stroke();
  }

  /**
   * Dims the map, and shows one node with its neighbours.
   * @param {Circle} circle
   * @param {Neighbours} neighbours
   */
  drawFocus(circle, neighbours) {
    const place = this.project(circle);
    this.pen.fillStyle = "#0f131aa0";
    this.pen.fillRect(0, 0, this.width, this.height);
    neighbours.drawWires(place, this);
    this.drawCircles([circle]);
    this.drawRing(circle, "#fff");
    const taken = /** @type {Box[]} */ ([]);
    this.write([circle.label], place.x, place.y - place.radius - 16, "600 15px", taken);
    const isFile = circle.level === "file";
    this.pen.globalAlpha = isFile ? 1 : 0.6;
    this.drawLabels(isFile ? circle.children : (circle.parent?.children ?? []), taken);
    this.pen.globalAlpha = 1;
    neighbours.drawCards(this.hovered);
  }

  /**
   * The most prominent circles are labelled first.
   * @param {Circle[]} circles
   * @param {Box[]} taken
   */
  drawLabels(circles, taken) {
    const isLarge = (/** @type {Circle} */ circle) => this.prominence(circle) > LABEL_RADIUS[circle.level];
    const large = circles.filter((circle) => isLarge(circle) && this.isInReach(circle));
    for (const circle of large.sort((one, other) => this.prominence(other) - this.prominence(one)).slice(0, MAX_LABELS)) {
      if (circle === this.selected && this.neighbours) continue;
      const { x, y, radius } = this.project(circle);
      const isHeading = this.prominence(circle) > HEADING_RADIUS[circle.level] && circle.children.length > 0;
      const font = circle.level === "community" ? `600 ${radius > 45 ? "13" : "11"}px` : "12px";
      this.write(GraphMap.linesOf(circle, radius), x, isHeading ? y - radius + 4 : y, font, taken);
    }
  }

  /**
   * @param {Circle} circle
   * @param {number} radius
   */
  static linesOf({ level, label }, radius) {
    if (level !== "community") return [level === "symbol" ? label.replace(/^\S*\./, "") : label];
    const [folder, ...names] = label.split(": ");
    const place = folder.split("/").slice(-2).join("/");
    // A second line that reached far out of its circle would cost a neighbour its label.
    const fitting = names.flatMap((both) => [both, both.split(", ")[0]]).find((text) => text.length * 2.6 < radius);
    return fitting ? [place, fitting] : [place];
  }

  /**
   * Leaves out a label that would cover another.
   * @param {string[]} lines Those after the first are small.
   * @param {number} x
   * @param {number} y
   * @param {string} font
   * @param {Box[]} taken
   */
  write(lines, x, y, font, taken) {
    const { pen } = this;
    const texts = lines.map((line) => (line.length > 44 ? `${line.slice(0, 43)}…` : line));
    const useFont = (/** @type {number} */ row) => (pen.font = `${row === 0 ? font : "11px"} system-ui, sans-serif`);
    const widths = texts.map((text, row) => (useFont(row), pen.measureText(text).width));
    const box = { x, y, halfWidth: Math.max(...widths) / 2 + 3, halfHeight: texts.length * 7.5 };
    const covers = (/** @type {Box} */ other) =>
      Math.abs(other.x - x) < other.halfWidth + box.halfWidth && Math.abs(other.y - y) < other.halfHeight + box.halfHeight;
    if (taken.some(covers)) return;
    taken.push(box);
    Object.assign(pen, { textAlign: "center", textBaseline: "middle", lineJoin: "round", lineWidth: 3.5, strokeStyle: "#0f131ae0" });
    for (const [row, text] of texts.entries()) {
      useFont(row);
      pen.fillStyle = row === 0 ? "#f4f7fb" : "#c3cddd";
      pen.strokeText(text, x, y - box.halfHeight + 7.5 + row * 15);
      pen.fillText(text, x, y - box.halfHeight + 7.5 + row * 15);
    }
  }
}
