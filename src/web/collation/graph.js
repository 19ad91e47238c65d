// The variant graph of a variation unit: a node for each reading of each row, and a path for each witness.

const GRAPH_CONTEXT_ROWS = 2; // On each side of the unit.
const MAX_GRAPH_ROWS = 14;
const MAX_SIGLA_LENGTH = 24; // A longer list of sigla is replaced by a count.
// Sizes in pixels.
const LANE_HEIGHT = 44;
const NODE_HEIGHT = 24;
const NODE_GAP = 26;
const NODE_FONT_SIZE = 15;
const SIGLA_CHARACTER_WIDTH = 5.4;

/** Return the rows of the graph's column at `row`. A transposition is one column, so that paths keep their order. */
function findGraphColumn(row) {
  const column = { start: row, end: row + 1 };
  const permutedRanges = listPermutedRanges();
  const findExtension = () =>
    permutedRanges.find(
      ({ start, end }) => start < column.end && column.start < end && (start < column.start || column.end < end),
    );
  for (let range = findExtension(); range; range = findExtension()) {
    Object.assign(column, { start: Math.min(range.start, column.start), end: Math.max(range.end, column.end) });
  }
  return column;
}

/** Return a column's nodes, in the order of `groupWitnesses`. Witnesses without a word share an empty node. */
function buildGraphNodes(column) {
  const extantWitnesses = WITNESSES_BY_ID.filter(
    (witness) =>
      isCitedIn(column, witness) || (witness === view.witness && getReading(column.start, witness) !== LACUNA),
  );
  const getText = (witness) => getRangeText(column, witness);
  // Punctuation has no reading id, so it is grouped by its text.
  const getKey = (witness) => getText(witness) && (listReadings(column, witness).join() || getText(witness));
  const groups = groupWitnesses(extantWitnesses, getKey, column.start);
  return groups.map((group, lane) => {
    const sigla = formatSigla(group);
    const label = sigla.length <= MAX_SIGLA_LENGTH ? sigla : formatCount(group.length, "witness", "witnesses");
    return {
      group,
      text: getText(groupWitnesses(group, getText, column.start)[0][0]),
      sigla,
      label: groups.length === 1 ? "" : label,
      y: 16 + lane * LANE_HEIGHT,
    };
  });
}

const measureNodeWidth = ({ text, label }) =>
  Math.max(measureTextWidth(text, NODE_FONT_SIZE) + 12, SIGLA_CHARACTER_WIDTH * label.length - NODE_GAP / 2);

function createGraphNode({ text, sigla, label, y }, left, width, isInUnit) {
  const x = left + width / 2;
  const box = {
    x: left,
    y: y - NODE_HEIGHT / 2,
    width,
    height: NODE_HEIGHT,
    rx: 4,
    class: isInUnit ? "selected-unit" : "",
  };
  const wordShapes = text ? [createSvgElement("rect", box), createSvgElement("text", { x, y }, text)] : [];
  const caption = createSvgElement("text", { class: "sigla", x, y: y + (text ? 20 : 11) }, label);
  return createSvgElement("g", {}, createSvgElement("title", {}, sigla), ...wordShapes, caption);
}

function renderVariantGraph(unit) {
  const startRow = Math.max(unit.start - GRAPH_CONTEXT_ROWS, view.row - MAX_GRAPH_ROWS / 2, 0);
  const endRow = Math.min(unit.end + GRAPH_CONTEXT_ROWS, startRow + MAX_GRAPH_ROWS, table.rowCount);
  const edgeElements = [];
  const nodeElements = [];
  const addEdge = (path, group) => {
    const isSelected = group.includes(view.witness);
    const edge = createSvgElement("path", {
      d: path,
      class: isSelected ? "selected-witness" : "",
      "stroke-width": 1 + (4 * group.length) / WITNESS_COUNT,
    });
    // The selected witness's edges are painted last, on top of the others.
    if (isSelected) edgeElements.push(edge);
    else edgeElements.unshift(edge);
  };
  let left = 2;
  let height = 0;
  let selectedX = 0;
  let previousNodes = [];
  for (let column = findGraphColumn(startRow); column.start < endRow; column = findGraphColumn(column.end)) {
    const nodes = buildGraphNodes(column);
    // A witness's path is interrupted where it does not continue from the word above.
    const isContinuing = (witness) => !table.wordOrders[witness].jumpRows.has(column.start);
    const width = Math.max(0, ...nodes.map(measureNodeWidth));
    for (const node of nodes) {
      for (const previous of previousNodes) {
        const sharedWitnesses = node.group.filter(
          (witness) => previous.group.includes(witness) && isContinuing(witness),
        );
        if (sharedWitnesses.length) addEdge(buildCurvePath(left - NODE_GAP, previous.y, left, node.y), sharedWitnesses);
      }
      if (!node.text) addEdge(`M${left} ${node.y}h${width}`, node.group);
      nodeElements.push(createGraphNode(node, left, width, isRowInRange(column.start, unit)));
      height = Math.max(height, node.y + 28);
    }
    if (isRowInRange(view.row, column)) selectedX = left + width / 2;
    left += width + NODE_GAP;
    previousNodes = nodes;
  }
  const attributes = { width: Math.max(left - NODE_GAP + 8, 0), height, role: "img", "aria-label": "Variant graph" };
  const graph = createSvgElement("svg", attributes, ...edgeElements, ...nodeElements);
  const container = createElement("div", { class: "scroll-container", tabindex: 0 }, graph);
  const note = `the path of ${witnesses[view.witness].title} is blue`;
  $("#graph").replaceChildren(createHeading("Variant graph", note), container);
  container.scrollLeft = selectedX - container.clientWidth / 2;
}
