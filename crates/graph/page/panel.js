// The list beside the map. Names from the code only ever become `textContent`.
/* exported Panel */

const ROWS_AT_ONCE = 40;
const CONFIDENCES = ["", " · inferred", " · ambiguous"];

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

  /** @param {Circle | null} circle */
  show(circle) {
    this.clear();
    if (!circle) {
      this.list("Communities", this.rows(this.model.communities));
      return;
    }
    this.element.append(Panel.text("h2", circle.label), Panel.text("p", this.detail(circle)));
    if (circle.level === "community") this.showCommunity(circle);
    else this.showNode(circle);
  }

  /** @param {string} text */
  showSearch(text) {
    this.clear();
    this.list("Matches", this.rows(this.model.search(text)));
  }

  clear() {
    this.element.replaceChildren();
    this.element.scrollTop = 0;
  }

  /** @param {Circle} community */
  showCommunity(community) {
    const symbols = community.children.flatMap((file) => file.children).sort((one, other) => other.radius - one.radius);
    const bridges = this.model.bridges.filter(({ ends }) => ends.includes(community));
    const linked = bridges.map(({ ends, weight }) => ({
      circle: ends[ends[0] === community ? 1 : 0],
      detail: `edges: ${weight.toLocaleString()}`,
    }));
    this.list("Most connected", this.rows(symbols.slice(0, 5)));
    this.list("Files", this.rows(community.children));
    this.list("Linked communities", linked);
  }

  /** @param {Circle} circle */
  showNode(circle) {
    const community = this.button({ circle: Model.communityOf(circle), detail: "its community" });
    this.element.append(Panel.text("code", this.model.target(circle)), community);
    /** @type {Map<string, Row[]>} */
    const groups = new Map();
    const { words } = this.model.data;
    const connections = this.model.connections(circle);
    connections.sort((one, other) => one.relation - other.relation || other.other.radius - one.other.radius);
    for (const { other, isOutgoing, relation, confidence } of connections) {
      const title = isOutgoing ? `${words[relation]} →` : `← ${words[relation]}`;
      const rows = groups.get(title) ?? [];
      rows.push({ circle: other, detail: this.model.location(other) + CONFIDENCES[confidence] });
      groups.set(title, rows);
    }
    for (const [title, rows] of groups) this.list(title, rows);
    if (circle.node < 0) this.list("Symbols in this community", this.rows(circle.children));
  }

  /** @param {Circle} circle */
  detail(circle) {
    const { nodes, words } = this.model.data;
    if (circle.level === "symbol") return `${words[nodes[circle.node][1]]} · ${this.model.location(circle)}`;
    const size = `nodes: ${circle.size.toLocaleString()}`;
    return circle.level === "file" ? circle.path : `${size} · files: ${circle.children.length.toLocaleString()}`;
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
    const more = Panel.text("button", "");
    let shown = 0;
    const extend = () => {
      more.before(...rows.slice(shown, (shown += ROWS_AT_ONCE)).map((row) => this.button(row)));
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
    button.style.borderLeftColor = `hsl(${String(Model.communityOf(circle).hue)} 52% 50%)`;
    button.title = circle.label;
    button.addEventListener("click", () => {
      this.onChoose(circle);
    });
    return button;
  }
}
