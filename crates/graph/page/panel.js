// The list beside the map. Names from the code only ever become `textContent`.
/* exported Panel */

const ROWS_AT_ONCE = 12;
const MORE_ROWS = 60;
const CONFIDENCES = ["", " · inferred", " · ambiguous"];
/** @type {Partial<Record<string, [outgoing: string, incoming: string]>>} */
const HEADINGS = {
  calls: ["Calls", "Called by"],
  inherits: ["Inherits from", "Inherited by"],
  implements: ["Implements", "Implemented by"],
  overrides: ["Overrides", "Overridden by"],
  references: ["References", "Referenced by"],
  imports: ["Imports", "Imported by"],
  imports_from: ["Imports from", "Imported by"],
  method: ["Methods", "Member of"],
  contains: ["Contains", "Inside"],
  links_to: ["Links to", "Linked from"],
  mentions: ["Mentions", "Mentioned in"],
  changes_with: ["Changes with", "Changes with"],
};

/** @typedef {{ circle: Circle, detail: string }} Row */

class Panel {
  /**
   * @param {HTMLElement} element
   * @param {Model} model
   * @param {(circle: Circle) => void} onChoose
   */
  constructor(element, model, onChoose) {
    this.element = element;
    this.model = model;
    this.onChoose = onChoose;
  }

  /**
   * @param {string} tag
   * @param {string} text
   */
  static text(tag, text) {
    return Object.assign(document.createElement(tag), { textContent: text });
  }

  /**
   * @param {number} count
   * @param {string} noun
   */
  static counted(count, noun) {
    return `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
  }

  /** @param {Circle | null} circle */
  show(circle) {
    this.clear();
    if (!circle) {
      const { circles, communities, data } = this.model;
      const hubs = data.hubs.map(([node, degree]) => ({ circle: circles[node], detail: `${Panel.counted(degree, "edge")} · ${circles[node].path}` }));
      this.list("Communities", this.rows(communities));
      this.list("Most connected outside the tests", hubs);
      return;
    }
    this.element.append(Panel.text("h2", circle.label), Panel.text("p", this.detail(circle)));
    if (circle.level === "community") this.showCommunity(circle);
    else this.showNode(circle);
  }

  /** @param {string} text */
  showSearch(text) {
    this.clear();
    const matches = this.rows(this.model.search(text));
    if (matches.length === 0) this.element.append(Panel.text("h3", "No matches"));
    this.list("Matches", matches);
  }

  clear() {
    this.element.replaceChildren();
    this.element.scrollTop = 0;
  }

  /** @param {Circle} community */
  showCommunity(community) {
    const byWeight = (/** @type {Circle} */ one, /** @type {Circle} */ other) =>
      Number(one.isTest) - Number(other.isTest) || other.radius - one.radius;
    const linked = Model.bridges([community]).map(({ to, weight }) => ({ circle: to, detail: Panel.counted(weight, "edge") }));
    this.list("Symbols", this.rows(community.children.flatMap((file) => file.children).sort(byWeight)));
    this.list("Files", this.rows([...community.children].sort(byWeight)));
    this.list("Linked communities", linked);
  }

  /** @param {Circle} circle */
  showNode(circle) {
    const community = circle.parent?.parent ?? circle.parent ?? circle;
    this.element.append(Panel.text("code", this.model.target(circle)), this.button({ circle: community, detail: "its community" }));
    /** @type {Map<string, Row[]>} */
    const groups = new Map();
    for (const { other, isOutgoing, relation, confidence, line } of this.model.connections(circle)) {
      const title = HEADINGS[relation]?.[isOutgoing ? 0 : 1] ?? relation;
      // A user is listed with the line of its use.
      const isUse = !isOutgoing && !["contains", "method", "changes_with"].includes(relation);
      const place = isUse ? `${other.path}:${String(line)}` : this.model.location(other);
      const rows = groups.get(title) ?? [];
      rows.push({ circle: other, detail: place + CONFIDENCES[confidence] });
      groups.set(title, rows);
    }
    for (const [title, rows] of groups) this.list(title, rows);
    if (circle.node < 0) this.list("Symbols in this community", this.rows(circle.children));
  }

  /** @param {Circle} circle */
  detail(circle) {
    if (circle.level === "symbol") return `${this.model.kind(circle)} · ${this.model.location(circle)}`;
    if (circle.level === "file") return circle.path;
    return `${Panel.counted(circle.size, "node")} in ${Panel.counted(circle.children.length, "file")}`;
  }

  /** @param {Circle[]} circles */
  rows(circles) {
    return circles.map((circle) => ({ circle, detail: "" }));
  }

  /**
   * @param {string} title
   * @param {Row[]} rows
   */
  list(title, rows) {
    if (rows.length === 0) return;
    const more = Panel.text("button", "");
    more.className = "more";
    let shown = 0;
    const extend = () => {
      more.before(...rows.slice(shown, (shown += shown ? MORE_ROWS : ROWS_AT_ONCE)).map((row) => this.button(row)));
      more.textContent = `${(rows.length - shown).toLocaleString()} more…`;
      if (shown >= rows.length) more.remove();
    };
    more.addEventListener("click", extend);
    this.element.append(Panel.text("h3", `${title} (${rows.length.toLocaleString()})`), more);
    extend();
  }

  /** @param {Row} row */
  button({ circle, detail }) {
    const button = document.createElement("button");
    button.append(Panel.text("span", circle.label), Panel.text("small", detail || this.detail(circle)));
    button.style.borderLeftColor = `hsl(${String(circle.hue)} 52% 50%)`;
    button.title = circle.label;
    button.addEventListener("click", () => {
      this.onChoose(circle);
    });
    return button;
  }
}
