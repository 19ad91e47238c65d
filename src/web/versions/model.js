// The page's data model: the witnesses, the links, the view state and the editor's decisions.
//
// A `side` is 0 for the first witness and 1 for the second. A link's `indices` are the indices of
// its two lines in the witnesses' `lines`, and its `key` is their line numbers, as in "12 15".

const SIDES = [0, 1];
const MAX_MOVED_PASSAGE_GAP = 3; // In lines, between two links of one moved passage.

const witnesses = data.witnesses.map(({ id, title, footnotes, lines: rows }) => {
  const lines = rows.map(([pos, text, label, isCompared, marks]) => ({ pos, text, label, isCompared, marks }));
  const comparedLines = lines.filter((line) => line.isCompared);
  comparedLines.forEach((line, index) => (line.comparedIndex = index));
  return {
    id,
    title,
    footnotes: footnotes.map(([numbers, text, marks]) => ({ numbers, text, marks })),
    lines,
    comparedLines,
    indexByPos: new Map(lines.map(({ pos }, index) => [pos, index])),
    anchors: new AnchorIndex(id, comparedLines.map(({ text }) => text), data.contextLineCount),
    searchLines: createTextSearch(lines.map(({ text }) => text)),
  };
});

const getLine = (side, index) => witnesses[side].lines[index];
const formatLinkKey = (positions) => positions.join(" ");
const parseLinkKey = (key) => key.split(" ").map(Number);
const createLink = ([posA, posB, score, kind, isPositional]) => ({
  key: formatLinkKey([posA, posB]),
  indices: [witnesses[0].indexByPos.get(posA), witnesses[1].indexByPos.get(posB)],
  score,
  kind,
  isPositional,
});
const compareIndices = (x, y) => x[0] - y[0] || x[1] - y[1];
const areNear = (x, y, maxDistance) => SIDES.every((side) => Math.abs(x[side] - y[side]) <= maxDistance);

const linksByMethod = new Map(
  Object.entries(data.linksByMethod).map(([method, rows]) => [method, rows.map(createLink)]),
);
const echoLinks = data.echoes.map(createLink);

// `selection` has the index of the selected line on each side, or null.
const state = { ...data.initialState, minScore: 0, selection: [null, null], activeSide: 0 };
const getSelectedLine = (side) => getLine(side, state.selection[side]);
const getSelectedSides = () => SIDES.filter((side) => state.selection[side] !== null);

/** Return the key of the selected pair, or null unless a compared line is selected on both sides. */
function getSelectedKey() {
  const lines = SIDES.map(getSelectedLine);
  return lines.every((line) => line?.isCompared) ? formatLinkKey(lines.map(({ pos }) => pos)) : null;
}

/** Return `line` of `side` or, if the link `key` joins a verse to a part of it, that part. */
function getLinkedPart(key, side, line) {
  const [spanSide, start, end] = data.spans[key] ?? [];
  if (spanSide !== side) return line;
  const marks = line.marks
    .filter(([markStart, markEnd]) => markStart <= end && markEnd >= start)
    .map(([markStart, markEnd, ...rest]) => [Math.max(markStart, start) - start, Math.min(markEnd, end) - start, ...rest]);
  return { ...line, text: [...line.text].slice(start, end).join(""), marks, isPart: true };
}

/** Return the quotations that identify the two lines of the link `key`. */
function getLinkAnchors(key) {
  return parseLinkKey(key).map((pos, side) => {
    const { anchors, lines, indexByPos } = witnesses[side];
    return anchors.getAnchor(lines[indexByPos.get(pos)].comparedIndex);
  });
}

// Stored anchors are sorted by witness id, so that they apply to a page with the sides exchanged.
const decisionStore = new DecisionStore({
  kind: "link",
  embeddedDecisions: new Map(data.decisions.map(([posA, posB, decision]) => [formatLinkKey([posA, posB]), decision])),
  header: ["line_a", "line_b", "decision", "witness_a", "witness_b", ...ANCHOR_COLUMNS],
  serialize: (key, decision) => [getLinkAnchors(key).sort((x, y) => (x.witness < y.witness ? -1 : 1)), decision],
  deserialize(linkAnchors, decision) {
    if (linkAnchors[0].witness !== witnesses[0].id) linkAnchors.reverse();
    const lines = witnesses.map(({ id, anchors, comparedLines }, side) =>
      linkAnchors[side].witness === id ? comparedLines[anchors.findIndex(linkAnchors[side])] : undefined,
    );
    return lines.every(Boolean) ? [formatLinkKey(lines.map(({ pos }) => pos)), decision] : undefined;
  },
  buildRow(key, decision) {
    const [posA, posB] = parseLinkKey(key);
    const [anchorA, anchorB] = getLinkAnchors(key);
    return { line_a: posA, line_b: posB, decision, ...addSideSuffix(anchorA, "a"), ...addSideSuffix(anchorB, "b") };
  },
  isRelated(linkAnchors) {
    const anchorIndexes = linkAnchors.map(({ witness }) => witnesses.find(({ id }) => id === witness)?.anchors);
    return anchorIndexes.every(Boolean) && anchorIndexes.some((anchors, i) => anchors.findIndex(linkAnchors[i]) !== undefined);
  },
  onChange: () => renderPage(),
});
const getDecision = (key) => decisionStore.decisions.get(key);

/** A list of links that can be looked up by key and by line. */
class LinkIndex {
  #byKey;
  #byLine;

  constructor(links) {
    this.links = links;
    this.#byKey = new Map(links.map((link) => [link.key, link]));
    this.#byLine = SIDES.map((side) => Map.groupBy(links, (link) => link.indices[side]));
  }

  getByKey(key) {
    return this.#byKey.get(key);
  }

  getByLine(side, index) {
    return this.#byLine[side].get(index) ?? [];
  }
}

let allLinks; // The current method's links, the echoes, and every pair that has a decision.
let visibleLinks; // Those that pass the score and echo filters.
let displacingLinks; // For the key of each displaced link, the accepted link that displaces it.

const isEcho = (link) => link.kind === "echo" && !getDecision(link.key);
const isProposedByMethod = (link) => ![undefined, "echo", "forced"].includes(link?.kind);
const isUnconfirmed = (link) => link.isPositional && !getDecision(link.key);
const isInactive = (link) => !isActive(link) && !isEcho(link);
const passesEchoFilter = (link) => state.showEchoes || !isEcho(link);

/** Return whether `link` is part of the alignment once the editor's decisions are applied. */
function isActive(link) {
  const decision = getDecision(link.key);
  return decision ? decision === "force" : isProposedByMethod(link) && !displacingLinks.has(link.key);
}

/** Return the undecided links that accepting a pair would displace. Only the default method does so. */
function findConflictingLinks({ key, indices }) {
  if (state.method !== "default" || isProposedByMethod(allLinks.getByKey(key))) return [];
  return SIDES.flatMap((side) => allLinks.getByLine(side, indices[side])).filter(
    (link) => isProposedByMethod(link) && !getDecision(link.key),
  );
}

/** Return `links`, but with only the selected lines' echoes if there are over `maxEchoCount`. */
function limitEchoes(links, maxEchoCount) {
  if (links.filter(isEcho).length <= maxEchoCount) return links;
  return links.filter((link) => !isEcho(link) || link.indices.some((index, side) => index === state.selection[side]));
}

function updateLinkIndexes() {
  const decidedLinks = [...decisionStore.decisions.keys()].map((key) => createLink([...parseLinkKey(key), null]));
  const linksByKey = new Map();
  for (const link of [...linksByMethod.get(state.method), ...echoLinks, ...decidedLinks]) {
    if (!linksByKey.has(link.key)) linksByKey.set(link.key, link);
  }
  allLinks = new LinkIndex([...linksByKey.values()]);
  // A link of the kind "forced" displaces nothing, because the alignment was computed around it.
  const acceptedLinks = allLinks.links.filter(({ key, kind }) => getDecision(key) === "force" && kind !== "forced");
  displacingLinks = new Map(acceptedLinks.flatMap((link) => findConflictingLinks(link).map(({ key }) => [key, link])));
  const passesFilters = (link) => link.score >= state.minScore && (state.showEchoes || link.kind !== "echo");
  visibleLinks = new LinkIndex(allLinks.links.filter((link) => passesFilters(link) || getDecision(link.key)));
}

/** Return the line indices of the first and last link of each visible moved passage. */
function findMovedPassages() {
  const passages = [];
  for (const { indices } of visibleLinks.links.filter((link) => link.kind === "moved" && isActive(link))) {
    const passage = passages.at(-1);
    if (passage && areNear(indices, passage.last, MAX_MOVED_PASSAGE_GAP)) passage.last = indices;
    else passages.push({ first: indices, last: indices });
  }
  return passages;
}

/** Download the visible links in `format`: "tsv", "csv" or "json". */
function downloadLinks(format) {
  const records = visibleLinks.links
    .filter((link) => !isInactive(link))
    .sort((x, y) => isEcho(x) - isEcho(y) || compareIndices(x.indices, y.indices))
    .map(({ key, indices, score, kind }) => {
      const sources = {
        a: getLinkedPart(key, 0, getLine(0, indices[0])),
        b: getLinkedPart(key, 1, getLine(1, indices[1])),
        span: { start: data.spans[key]?.[1] ?? null, end: data.spans[key]?.[2] ?? null },
        link: { score, kind: getDecision(key) ? "forced" : kind },
      };
      return Object.fromEntries(
        Object.entries(data.linkColumns).map(([column, [source, attribute]]) => [column, sources[source][attribute]]),
      );
    });
  const content =
    format === "json"
      ? JSON.stringify(records)
      : formatDelimitedTable(Object.keys(data.linkColumns), records, format === "csv" ? "," : "\t");
  downloadFile(`links.${format}`, content);
}
