// The close view's diagrams of two lines: the variant graph and the heat map of their words.
//
// A `comparison` has each side's `words`, and index pairs for in-order `pairs` and `transposed`
// words. A precomputed one also has a `similarity` matrix and, with word vectors, a `transport` plan.

const GRAPH_HEIGHT = 80; // In pixels, as are the next five.
const GRAPH_SIDE_YS = [16, 64];
const GRAPH_SHARED_Y = 40;
const GRAPH_NODE_HEIGHT = 24;
const GRAPH_NODE_GAP = 14;
const GRAPH_FONT_SIZE = 15;
const GRAPH_MIN_SCALE = 0.7; // The graph shrinks to this scale to fit, and then scrolls.
const MIN_FRAMED_TRANSPORT = 0.01;

/** Return the graph's columns. Each has a word index or null for each side, and `isPaired`. */
function buildGraphColumns({ words, pairs }) {
  const columns = [];
  const cursors = [0, 0];
  const endPair = words.map(({ length }) => length);
  for (const pair of [...pairs, endPair]) {
    while (SIDES.some((side) => cursors[side] < pair[side])) {
      const wordIndices = SIDES.map((side) => (cursors[side] < pair[side] ? cursors[side]++ : null));
      columns.push({ wordIndices, isPaired: false });
    }
    if (pair !== endPair) columns.push({ wordIndices: SIDES.map((side) => cursors[side]++), isPaired: true });
  }
  return columns;
}

function renderVariantGraph(comparison) {
  const backgrounds = [];
  const nodes = [];
  const waypoints = [[], []]; // Where each side's path passes through each of its words.
  let x = GRAPH_NODE_GAP;
  for (const { wordIndices, isPaired } of buildGraphColumns(comparison)) {
    const words = SIDES.map((side) => comparison.words[side][wordIndices[side]] ?? "");
    const width = Math.max(...words.map((word) => measureTextWidth(word, GRAPH_FONT_SIZE))) + 10;
    const isShared = isPaired && words[0] === words[1];
    if (isPaired && !isShared) {
      backgrounds.push(createSvgElement("rect", { class: "paired", x: x - 3, y: 1, width: width + 6, height: GRAPH_HEIGHT - 2, rx: 6 }));
    }
    for (const side of SIDES) {
      if (wordIndices[side] === null) continue;
      const y = isShared ? GRAPH_SHARED_Y : GRAPH_SIDE_YS[side];
      waypoints[side].push({ left: x, right: x + width, y: isShared ? y + 6 * side - 3 : y });
      if (isShared && side === 1) continue;
      const box = { x, y: y - GRAPH_NODE_HEIGHT / 2, width, height: GRAPH_NODE_HEIGHT, rx: 4 };
      nodes.push(createSvgElement("rect", { class: isShared ? "shared" : "", ...box }), createSvgElement("text", { x: x + width / 2, y }, words[side]));
    }
    x += width + GRAPH_NODE_GAP;
  }
  const graphWidth = x;
  const paths = waypoints.map((wordPoints, side) => {
    const points = [{ right: 0, y: wordPoints[0].y }, ...wordPoints, { left: graphWidth, y: wordPoints.at(-1).y }];
    const segments = points.slice(1).map((point, i) => buildCurvePath(points[i].right, points[i].y, point.left, point.y));
    return createSvgElement("path", { d: segments.join(""), class: side ? "witness-b" : "witness-a" });
  });
  const transpositions = comparison.transposed.map((pair) => {
    const [xA, xB] = SIDES.map((side) => waypoints[side][pair[side]]).map(({ left, right }) => (left + right) / 2);
    return createSvgElement("path", { class: "transposed", d: `M${xA} 28C${xA} 46 ${xB} 34 ${xB} 52` });
  });
  const attributes = {
    viewBox: `0 0 ${graphWidth} ${GRAPH_HEIGHT}`,
    style: `width: 100%; max-width: ${graphWidth}px; min-width: ${GRAPH_MIN_SCALE * graphWidth}px`,
    role: "img",
    "aria-label": "Variant graph",
  };
  const graph = createSvgElement("svg", attributes, ...backgrounds, ...paths, ...transpositions, ...nodes);
  return [createHeading("Variant graph", "first line solid, second dashed"), createElement("div", { class: "scroll-container", tabindex: 0 }, graph)];
}

function renderHeatMap({ words: [wordsA, wordsB], similarity, pairs, transposed, transport }) {
  const percentages = decodeBase64(similarity);
  const getPercentage = (i, j) => percentages[i * wordsB.length + j];
  const pairKeys = new Set([...pairs, ...transposed].map(String));
  const createHeatCell = (i, j) => {
    const percentage = getPercentage(i, j);
    // The fraction of word i that is transported to word j. Without word vectors it is 0 or 1.
    const fraction = transport ? transport[i][j] * wordsA.length : Number(pairKeys.has(`${i},${j}`));
    const isPaired = fraction > MIN_FRAMED_TRANSPORT;
    const isNearest = transport && wordsB.every((_, column) => getPercentage(i, column) <= percentage);
    const transportNote = transport && isPaired ? `; ${Math.round(100 * fraction)}% is moved here` : "";
    const attributes = {
      class: `${isPaired ? "paired" : ""} ${isNearest ? "nearest" : ""}`,
      style: `--intensity: ${(0.8 * percentage ** 2) / 100}%; --frame-width: ${transport ? 0.6 + 2.6 * fraction : 2}px`,
      title: `${wordsA[i]} – ${wordsB[j]}: ${percentage}%${transportNote}`,
    };
    return createElement("td", attributes, percentage || "");
  };
  const columnHeaders = wordsB.map((word) => createElement("th", { scope: "col" }, createElement("span", {}, word)));
  const rows = wordsA.map((word, i) =>
    createElement("tr", {}, createElement("th", { scope: "row" }, word), ...wordsB.map((_, j) => createHeatCell(i, j))),
  );
  const tableHead = createElement("thead", {}, createElement("tr", {}, createElement("th"), ...columnHeaders));
  return [
    transport
      ? createHeading("Word vectors", "cosine in %; frames show the transport, stripes the nearest word")
      : createHeading("Words", "similarity of spelling in %; paired words are framed"),
    createElement("div", { class: "scroll-container", tabindex: 0 }, createElement("table", {}, tableHead, createElement("tbody", {}, ...rows))),
  ];
}
