// The neighbours of the selected node, as cards at the sides of the map: its users on the left and what it uses on the
// right. On the map itself most of them would be off screen or too small to read.
/* exported Neighbours */

const CARD = { width: 230, height: 34, pitch: 39, margin: 14, top: 44 };
const HINT_HEIGHT = 64;
const SIDES = [
  { isOutgoing: false, title: "Used by", colour: "#7cc8ff" },
  { isOutgoing: true, title: "Uses", colour: "#ffc46b" },
];

/** @typedef {{ connection: Connection, x: number, y: number, width: number }} Card */

class Neighbours {
  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {Connection[]} connections
   */
  constructor(pen, connections) {
    this.pen = pen;
    const uses = connections.filter(({ relation }) => relation !== "contains" && relation !== "method");
    uses.sort((one, other) => Number(one.other.isTest) - Number(other.other.isTest));
    this.sides = SIDES.map((side) => {
      const seen = new Set();
      const isFirst = (/** @type {Connection} */ { other }) => !seen.has(other) && seen.add(other);
      return { ...side, connections: uses.filter(({ isOutgoing }) => isOutgoing === side.isOutgoing).filter(isFirst) };
    });
    /** @type {Card[]} */
    this.cards = [];
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  circleAt(x, y) {
    const isUnder = (/** @type {Card} */ card) => x >= card.x && x <= card.x + card.width && Math.abs(y - card.y) <= CARD.pitch / 2;
    return this.cards.find(isUnder)?.connection.other;
  }

  /**
   * Also gives the cards their places.
   * @param {{ x: number, y: number }} centre Where the node is in the window.
   * @param {{ width: number, height: number, hovered: Circle | null }} map
   */
  drawWires(centre, { width: mapWidth, height, hovered }) {
    const width = Math.min(CARD.width, mapWidth / 3);
    const room = Math.max(1, Math.floor((height - CARD.top - HINT_HEIGHT) / CARD.pitch));
    this.cards = [];
    for (const { isOutgoing, title, colour, connections } of this.sides.filter((side) => side.connections.length > 0)) {
      const shown = connections.slice(0, room);
      const x = isOutgoing ? mapWidth - CARD.margin - width : CARD.margin;
      const top = CARD.top + ((room - shown.length + 1) * CARD.pitch) / 2;
      const count = (shown.length < connections.length ? `${String(shown.length)} of ` : "") + connections.length.toLocaleString();
      this.write(`${title} (${count})`, { x, y: top - CARD.height, width }, colour, "600 13px");
      for (const [row, connection] of shown.entries()) {
        const card = { connection, x, y: top + row * CARD.pitch, width };
        this.cards.push(card);
        this.drawWire(card, centre, colour + (connection.other === hovered ? "" : "88"));
      }
    }
  }

  /** @param {Circle | null} hovered */
  drawCards(hovered) {
    for (const card of this.cards) this.drawCard(card, card.connection.other === hovered);
  }

  /**
   * A guess is dashed.
   * @param {Card} card
   * @param {{ x: number, y: number }} centre
   * @param {string} colour
   */
  drawWire({ connection, x, y, width }, centre, colour) {
    const { pen } = this;
    const start = connection.isOutgoing ? x : x + width;
    const middle = (start + centre.x) / 2;
    [pen.strokeStyle, pen.lineWidth] = [colour, 1.3];
    pen.setLineDash(connection.confidence > 0 ? [4, 4] : []);
    pen.beginPath();
    pen.moveTo(start, y);
    pen.bezierCurveTo(middle, y, middle, centre.y, centre.x, centre.y);
    pen.stroke();
    pen.setLineDash([]);
  }

  /**
   * @param {Card} card
   * @param {boolean} isHovered
   */
  drawCard({ connection: { other, relation }, x, y, width }, isHovered) {
    const { pen } = this;
    pen.fillStyle = isHovered ? "#33405a" : "#1d2432";
    pen.fillRect(x, y - CARD.height / 2, width, CARD.height);
    pen.fillStyle = `hsl(${String(other.hue)} 52% 55%)`;
    pen.fillRect(x, y - CARD.height / 2, 3, CARD.height);
    this.write(other.label, { x: x + 10, y: y - 7, width: width - 16 }, "#eef2f8", "12px");
    const detail = `${relation.replace("_", " ")} · ${other.path.split("/").slice(-2).join("/")}`;
    this.write(detail, { x: x + 10, y: y + 8, width: width - 16 }, "#8f9bb0", "10px");
  }

  /**
   * A text that is too wide loses its middle.
   * @param {string} text
   * @param {{ x: number, y: number, width: number }} place
   * @param {string} colour
   * @param {string} font
   */
  write(text, { x, y, width }, colour, font) {
    Object.assign(this.pen, { font: `${font} system-ui, sans-serif`, fillStyle: colour, textAlign: "left", textBaseline: "middle" });
    const fitting = Math.floor((text.length * width) / this.pen.measureText(text).width);
    const kept = Math.floor((fitting - 2) / 2);
    this.pen.fillText(fitting < text.length ? `${text.slice(0, kept)}…${text.slice(-kept)}` : text, x, y, width);
  }
}
