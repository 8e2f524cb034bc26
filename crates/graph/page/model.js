// The graph as nested circles: communities hold files, and files hold symbols.
/* exported Model */

/**
 * @typedef {object} Data
 * @property {string} title
 * @property {string[]} words
 * @property {string[]} communities
 * @property {string[]} paths
 * @property {string[]} names
 * @property {[path: number, kind: number, community: number, line: number, isTest: number][]} nodes
 * @property {[source: number, target: number, relation: number, confidence: number, line: number][]} edges
 * @property {[node: number, degree: number][]} hubs
 */

/**
 * @typedef {object} Circle
 * @property {"community" | "file" | "symbol"} level
 * @property {string} label
 * @property {string} path
 * @property {number} node The node that it stands for, or -1.
 * @property {number} size How many nodes it stands for.
 * @property {boolean} isTest Whether they are all tests.
 * @property {number} hue
 * @property {number} x
 * @property {number} y
 * @property {number} radius
 * @property {Circle | null} parent
 * @property {Circle[]} children
 * @property {Map<Circle, number>} links For a community or a file: how many edges join it to each of its siblings.
 */

/** @typedef {{ other: Circle, isOutgoing: boolean, relation: string, confidence: number, line: number }} Connection */
/** @typedef {{ from: Circle, to: Circle, weight: number }} Bridge */

/** @type {Map<Circle, number>} */
const NO_LINKS = new Map();

class Model {
  /** @param {Data} data */
  constructor(data) {
    this.data = data;
    /** By node: the positions of its edges. */
    this.edgesOf = data.nodes.map(() => /** @type {number[]} */ ([]));
    data.edges.forEach(([source, target], position) => {
      this.edgesOf[source].push(position);
      this.edgesOf[target].push(position);
    });
    this.communities = data.communities.map((name, number) => ({
      ...Model.circle("community", name, name.split(": ")[0], null),
      hue: (210 + number * 137.508) % 360,
    }));
    /** By node. */
    this.circles = this.nest();
    this.countLinks();
    this.world = { ...Model.circle("community", data.title, "", null), children: [...this.communities] };
    Layout.arrange(this.world);
    /** @type {string[]} */
    this.searchable = [];
  }

  /**
   * @param {Circle["level"]} level
   * @param {string} label
   * @param {string} path
   * @param {Circle | null} parent
   * @returns {Circle}
   */
  static circle(level, label, path, parent) {
    const [hue, links] = [parent?.hue ?? 0, level === "symbol" ? NO_LINKS : /** @type {Circle["links"]} */ (new Map())];
    const circle = { level, label, path, node: -1, size: 0, isTest: true, hue, x: 0, y: 0, radius: 2, parent, children: [], links };
    parent?.children.push(circle);
    return circle;
  }

  /** A file whose symbols lie in several communities has a circle in each. */
  nest() {
    /** @type {Map<number, Circle>} */
    const files = new Map();
    return this.data.nodes.map(([pathNumber, , number, , isTest], node) => {
      const [path, name, community] = [this.data.paths[pathNumber], this.data.names[node], this.communities[number]];
      const key = pathNumber * this.communities.length + number;
      const file = files.get(key) ?? Model.circle("file", Model.nameOfFile(path), path, community);
      files.set(key, file);
      const circle = name ? Model.circle("symbol", name.replace(/^#|@\d+$/g, ""), path, file) : file;
      circle.node = node;
      circle.radius = 1 + Math.sqrt(this.edgesOf[node].length) / 3;
      for (const holder of name ? [circle, file, community] : [file, community]) {
        holder.size += 1;
        holder.isTest &&= Boolean(isTest);
      }
      return circle;
    });
  }

  /**
   * A name that many files have comes with its folder.
   * @param {string} path
   */
  static nameOfFile(path) {
    return path.split("/").slice(/(^|\/)(__init__|index|mod|main|tests?|base|models)\.\w+$/.test(path) ? -2 : -1).join("/");
  }

  countLinks() {
    const files = this.circles.map((circle) => (circle.level === "symbol" ? (circle.parent ?? circle) : circle));
    for (const [source, target] of this.data.edges) {
      let [one, other] = [files[source], files[target]];
      if (one === other) continue;
      if (one.parent !== other.parent) [one, other] = [one.parent ?? one, other.parent ?? other];
      const count = (one.links.get(other) ?? 0) + 1;
      one.links.set(other, count);
      other.links.set(one, count);
    }
  }

  /**
   * The links of some circles, each once and the strongest first.
   * @param {Circle[]} circles
   * @returns {Bridge[]}
   */
  static bridges(circles) {
    const [bridges, done] = [/** @type {Bridge[]} */ ([]), new Set()];
    for (const from of circles) {
      done.add(from);
      for (const [to, weight] of from.links) if (!done.has(to)) bridges.push({ from, to, weight });
    }
    return bridges.sort((one, other) => other.weight - one.weight);
  }

  /** @param {Circle} circle */
  target(circle) {
    return circle.path + (this.data.names[circle.node] ?? "");
  }

  /** @param {Circle} circle */
  kind(circle) {
    return circle.node < 0 ? circle.level : this.data.words[this.data.nodes[circle.node][1]];
  }

  /** @param {Circle} circle */
  location(circle) {
    return circle.level === "symbol" ? `${circle.path}:${String(this.data.nodes[circle.node][3])}` : circle.path;
  }

  /**
   * Calls before the other relations, code before tests, and sure edges before guesses.
   * @param {Circle} circle
   * @returns {Connection[]}
   */
  connections(circle) {
    const { edges, words } = this.data;
    const otherEnd = (/** @type {number[]} */ [source, target]) => this.circles[source === circle.node ? target : source];
    const rank = (/** @type {number[]} */ edge) => edge[2] * 8 + Number(otherEnd(edge).isTest) * 4 + edge[3];
    const own = (circle.node < 0 ? [] : this.edgesOf[circle.node]).map((position) => edges[position]);
    own.sort((one, other) => rank(one) - rank(other) || otherEnd(other).radius - otherEnd(one).radius);
    return own.map((edge) => {
      const [source, , relation, confidence, line] = edge;
      return { other: otherEnd(edge), isOutgoing: source === circle.node, relation: words[relation], confidence, line };
    });
  }

  /**
   * The circles whose targets hold every word: exact names first, code before tests, then the best connected.
   * @param {string} text
   */
  search(text) {
    if (this.searchable.length === 0) this.searchable = this.circles.map((circle) => this.target(circle).toLowerCase());
    const words = text.toLowerCase().trim().split(/\s+/);
    const last = words[words.length - 1];
    const hits = this.circles.filter((_, node) => words.every((word) => this.searchable[node].includes(word)));
    const scored = hits.map((circle) => {
      const label = circle.label.toLowerCase();
      const fit = label === last || label.endsWith(`.${last}`) ? 2 : Number(label.includes(last));
      return { circle, score: fit * 1e9 + Number(!circle.isTest) * 1e8 + this.edgesOf[circle.node].length };
    });
    return scored.sort((one, other) => other.score - one.score).map(({ circle }) => circle);
  }
}
