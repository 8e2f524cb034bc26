// Joins the map, the panel, the search box and the address, whose fragment is the target that is selected.

const HINT = "Scroll to zoom, drag to move, click to open. Escape goes up. Tests are grey.";

/** @param {string} id */
function element(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @type {(text: string) => Data} */
const parseData = JSON.parse;
const model = new Model(parseData(element("data").textContent));
const canvas = /** @type {HTMLCanvasElement} */ (element("map"));
const searchBox = /** @type {HTMLInputElement} */ (element("search"));
const graphMap = new GraphMap(canvas, model);
const panel = new Panel(element("panel"), model, choose);

/** @param {Circle | null} circle */
function addressOf(circle) {
  if (!circle) return "";
  const isNode = circle.level !== "community";
  return new URLSearchParams(
    isNode ? { node: model.target(circle) } : { community: String(model.communities.indexOf(circle)) },
  ).toString();
}

function circleAtAddress() {
  const address = new URLSearchParams(location.hash.slice(1));
  const [target, community] = [address.get("node"), address.get("community")];
  if (community) return model.communities.at(Number(community)) ?? null;
  return target ? (model.circles.find((circle) => model.target(circle) === target) ?? null) : null;
}

/** @param {Circle | null} circle */
function show(circle) {
  graphMap.select(circle);
  panel.show(circle);
  element("hint").textContent = HINT;
}

/** @param {Circle | null} circle */
function choose(circle) {
  history.pushState(null, "", `#${addressOf(circle)}`);
  show(circle);
}

function followPointer() {
  let dragged = 0;
  canvas.addEventListener("pointerdown", (event) => {
    dragged = 0;
    canvas.setPointerCapture(event.pointerId);
  });
  canvas.addEventListener("pointermove", (event) => {
    if (event.buttons) {
      dragged += Math.abs(event.movementX) + Math.abs(event.movementY);
      graphMap.move({ dx: event.movementX, dy: event.movementY });
      return;
    }
    const circle = graphMap.circleAt(event.offsetX, event.offsetY);
    graphMap.hover(circle);
    canvas.style.cursor = circle ? "pointer" : "";
    element("hint").textContent = circle ? `${circle.label} · ${panel.detail(circle)}` : HINT;
  });
  canvas.addEventListener("pointerleave", () => {
    graphMap.hover(null);
  });
  canvas.addEventListener("click", (event) => {
    if (dragged < 5) choose(graphMap.circleAt(event.offsetX, event.offsetY));
  });
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    graphMap.move({ factor: Math.exp(-event.deltaY / 400), x: event.offsetX, y: event.offsetY });
  });
}

function followKeyboard() {
  searchBox.addEventListener("input", () => {
    if (searchBox.value.trim()) panel.showSearch(searchBox.value);
    else panel.show(graphMap.selected);
  });
  searchBox.addEventListener("keydown", (event) => {
    if (event.key === "Enter") element("panel").querySelector("button")?.click();
  });
  addEventListener("keydown", (event) => {
    if (event.key === "Escape") choose(graphMap.selected?.parent ?? null);
    if (event.key === "/" && event.target !== searchBox) {
      event.preventDefault();
      searchBox.select();
    }
  });
}

document.title = `${model.data.title}: code graph`;
element("title").textContent = model.data.title;
element("size").textContent =
  `${Panel.counted(model.data.nodes.length, "node")} · ${Panel.counted(model.data.edges.length, "edge")}`;
element("title").addEventListener("click", () => {
  choose(null);
});
addEventListener("popstate", () => {
  show(circleAtAddress());
});
addEventListener("resize", () => {
  graphMap.draw();
});
followPointer();
followKeyboard();
graphMap.draw();
show(circleAtAddress());
