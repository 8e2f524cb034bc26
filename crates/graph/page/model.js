// The graph as nested circles: communities hold files, and files hold symbols.
/* exported Model */

/**
 * @typedef {object} Data
 * @property {string} title
 * @property {string[]} words
 * @property {string[]} communities
 * @property {string[]} paths
 * @property {string[]} names
 * @property {[path: number, kind: number, community: number, line: number][]} nodes
 * @property {[source: number, target: number, relation: number, confidence: number][]} edges
 */

/**
 * @typedef {object} Circle
 * @property {"community" | "file" | "symbol"} level
 * @property {string} label
 * @property {string} path
 * @property {number} node The node that it stands for, or -1.
 * @property {number} size How many nodes it stands for.
 * @property {number} hue
 * @property {number} x
 * @property {number} y
 * @property {number} radius
 * @property {Circle | null} parent
 * @property {Circle[]} children
 */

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
    this.communities = data.communities.map((name) => Model.circle("community", name, name.split(": ")[0], null));
    /** By node. */
    this.circles = this.nest();
    this.world = Model.circle("community", data.title, "", null);
    this.world.children = [...this.communities];
    Model.pack(this.world, 10);
    Model.place(this.world);
    this.communities.forEach((community, number) => (community.hue = (210 + number * 137.508) % 360));
    this.bridges = this.countBridges();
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
    const circle = { level, label, path, node: -1, size: 0, hue: 0, x: 0, y: 0, radius: 2, parent, children: [] };
    parent?.children.push(circle);
    return circle;
  }

  /** A file whose symbols lie in several communities has a circle in each. */
  nest() {
    /** @type {Map<number, Circle>} */
    const files = new Map();
    return this.data.nodes.map(([pathNumber, , number], node) => {
      const [path, name, community] = [this.data.paths[pathNumber], this.data.names[node], this.communities[number]];
      const key = pathNumber * this.communities.length + number;
      const file = files.get(key) ?? Model.circle("file", path.slice(path.lastIndexOf("/") + 1), path, community);
      files.set(key, file);
      const circle = name ? Model.circle("symbol", name.replace(/^#|@\d+$/g, ""), path, file) : file;
      circle.node = node;
      circle.radius = 1 + Math.sqrt(this.edgesOf[node].length) / 3;
      community.size += 1;
      file.size += 1;
      return circle;
    });
  }

  /**
   * Lays the children out in rings around the largest, with their places relative to the parent.
   * @param {Circle} parent
   * @param {number} gap
   */
  static pack(parent, gap) {
    if (parent.children.length === 0) return;
    for (const child of parent.children) Model.pack(child, gap / 3);
    parent.children.sort((one, other) => other.radius - one.radius);
    let inner = parent.children[0].radius + gap;
    for (let start = 1; start < parent.children.length; ) {
      const width = parent.children[start].radius + gap / 2;
      const arc = (/** @type {Circle} */ child) => 2 * Math.asin((child.radius + gap / 2) / (inner + width));
      let [end, used] = [start, 0];
      while (end < parent.children.length && used + arc(parent.children[end]) <= 2 * Math.PI) {
        used += arc(parent.children[end++]);
      }
      // Neighbours in a ring are neighbours in the tree of folders.
      const ring = parent.children.slice(start, end).sort((one, other) => (one.path < other.path ? -1 : 1));
      let angle = start;
      for (const child of ring) {
        const share = (arc(child) * 2 * Math.PI) / used;
        child.x = (inner + width) * Math.cos(angle + share / 2);
        child.y = (inner + width) * Math.sin(angle + share / 2);
        angle += share;
      }
      [start, inner] = [end, inner + 2 * width];
    }
    parent.radius = inner;
  }

  /** @param {Circle} parent */
  static place(parent) {
    for (const child of parent.children) {
      child.x += parent.x;
      child.y += parent.y;
      Model.place(child);
    }
  }

  /** The pairs of communities that edges join, the most joined first. */
  countBridges() {
    const { nodes, edges } = this.data;
    const count = this.communities.length;
    /** @type {Map<number, number>} */
    const weights = new Map();
    for (const [source, target] of edges) {
      const [one, other] = [nodes[source][2], nodes[target][2]];
      const key = Math.min(one, other) * count + Math.max(one, other);
      if (one !== other) weights.set(key, (weights.get(key) ?? 0) + 1);
    }
    const bridges = [...weights].map(([key, weight]) => ({
      ends: [this.communities[Math.floor(key / count)], this.communities[key % count]],
      weight,
    }));
    return bridges.sort((one, other) => other.weight - one.weight);
  }

  /**
   * @param {Circle} circle
   * @returns {Circle}
   */
  static communityOf(circle) {
    return circle.parent ? Model.communityOf(circle.parent) : circle;
  }

  /** @param {Circle} circle */
  target(circle) {
    return circle.path + (this.data.names[circle.node] ?? "");
  }

  /** @param {Circle} circle */
  location(circle) {
    return circle.level === "symbol" ? `${circle.path}:${String(this.data.nodes[circle.node][3])}` : circle.path;
  }

  /** @param {Circle} circle */
  connections(circle) {
    return (circle.node < 0 ? [] : this.edgesOf[circle.node]).map((position) => {
      const [source, target, relation, confidence] = this.data.edges[position];
      const isOutgoing = source === circle.node;
      const other = this.circles[isOutgoing ? target : source];
      return { other, isOutgoing, relation, confidence };
    });
  }

  /**
   * The circles whose targets hold every word: exact names first, then the best connected.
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
      return { circle, score: fit * 1e9 + this.edgesOf[circle.node].length };
    });
    return scored.sort((one, other) => other.score - one.score).map(({ circle }) => circle);
  }
}
