// Places circles inside circles. The largest of each parent settle beside those they are linked to, and the rest form
// rings around them. Nothing is random or simulated, so the map is the same each time and ready at once.
/* exported Layout */

/** By the level of the children: the space between them, and how many of them seek their neighbours. */
const SPACING = {
  community: { gap: 14, settling: 120 },
  file: { gap: 2.5, settling: 32 },
  symbol: { gap: 0.9, settling: 1 },
};
const DIRECTIONS = Array.from({ length: 14 }, (_, step) => [Math.cos((step * Math.PI) / 7), Math.sin((step * Math.PI) / 7)]);
/** How hard a circle is drawn to the middle, where all its links together draw with 1. */
const GRAVITY = 1.6;

const Layout = {
  /** @param {Circle} world */
  arrange(world) {
    Layout.pack(world);
    Layout.makeAbsolute(world);
  },

  /**
   * Gives the parent its radius, and the children their places relative to it.
   * @param {Circle} parent
   */
  pack(parent) {
    const { children } = parent;
    if (children.length === 0) return;
    for (const child of children) Layout.pack(child);
    children.sort((one, other) => other.radius - one.radius);
    const { gap, settling } = SPACING[children[0].level];
    const core = children.slice(0, settling);
    for (let count = 1; count < core.length; count++) Layout.settle(core[count], core.slice(0, count), gap);
    parent.radius = Layout.surround(Layout.centre(core) + gap, children.slice(settling), gap) + gap / 2;
  },

  /**
   * Puts a circle against one of the others, at the free place nearest to its neighbours and to the middle.
   * @param {Circle} circle
   * @param {Circle[]} others
   * @param {number} gap
   */
  settle(circle, others, gap) {
    const pulls = others.filter((other) => circle.links.has(other)).map((other) => ({ other, weight: circle.links.get(other) ?? 0 }));
    const total = pulls.reduce((sum, { weight }) => sum + weight, 0);
    let least = Infinity;
    for (const anchor of others) {
      const reach = anchor.radius + circle.radius + gap;
      for (const [across, down] of DIRECTIONS) {
        const [x, y] = [anchor.x + across * reach, anchor.y + down * reach];
        const distance = (/** @type {Circle} */ other) => Math.sqrt((other.x - x) ** 2 + (other.y - y) ** 2);
        let strain = GRAVITY * Math.sqrt(x * x + y * y);
        for (const { other, weight } of pulls) strain += (distance(other) * weight) / total;
        if (strain < least && others.every((other) => distance(other) > other.radius + circle.radius + gap * 0.99)) {
          [least, circle.x, circle.y] = [strain, x, y];
        }
      }
    }
  },

  /**
   * Moves the circles so that they lie evenly about the origin, and returns how far they reach from it.
   * @param {Circle[]} circles
   */
  centre(circles) {
    for (const axis of /** @type {const} */ (["x", "y"])) {
      const ends = circles.flatMap((circle) => [circle[axis] - circle.radius, circle[axis] + circle.radius]);
      const middle = (Math.min(...ends) + Math.max(...ends)) / 2;
      for (const circle of circles) circle[axis] -= middle;
    }
    return Math.max(...circles.map(({ x, y, radius }) => Math.hypot(x, y) + radius));
  },

  /**
   * Lays circles, sorted from the largest, in rings outside a radius. Returns the radius of the whole.
   * @param {number} inner
   * @param {Circle[]} circles
   * @param {number} gap
   */
  surround(inner, circles, gap) {
    for (let start = 0; start < circles.length; ) {
      const width = circles[start].radius + gap / 2;
      const arc = (/** @type {Circle} */ circle) => 2 * Math.asin((circle.radius + gap / 2) / (inner + width));
      let [end, used] = [start, 0];
      while (end < circles.length && used + arc(circles[end]) <= 2 * Math.PI) used += arc(circles[end++]);
      // Neighbours in a ring are neighbours in the tree of folders.
      const ring = circles.slice(start, end).sort((one, other) => (one.path < other.path ? -1 : 1));
      let angle = start;
      for (const circle of ring) {
        const share = (arc(circle) * 2 * Math.PI) / used;
        circle.x = (inner + width) * Math.cos(angle + share / 2);
        circle.y = (inner + width) * Math.sin(angle + share / 2);
        angle += share;
      }
      [start, inner] = [end, inner + 2 * width];
    }
    return inner;
  },

  /** @param {Circle} parent */
  makeAbsolute(parent) {
    for (const child of parent.children) {
      child.x += parent.x;
      child.y += parent.y;
      Layout.makeAbsolute(child);
    }
  },
};
