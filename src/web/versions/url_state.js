// Keeps the whole view state in the URL fragment, so that it survives a reload and can be shared.

const URL_DEBOUNCE_MS = 200;
const LINE_PARAMETERS = ["a", "b"];

let urlUpdateTimer;

function scheduleUrlUpdate() {
  clearTimeout(urlUpdateTimer);
  urlUpdateTimer = setTimeout(writeUrlState, URL_DEBOUNCE_MS);
}

function writeUrlState() {
  const { method, minScore, showEchoes } = state;
  const parameters = new URLSearchParams({ method, minimum: minScore, echoes: Number(showEchoes) });
  for (const side of getSelectedSides()) parameters.set(LINE_PARAMETERS[side], getSelectedLine(side).pos);
  parameters.set("at", SIDES.map((side) => getVisibleRange(side)[0].toFixed(1)).join("_"));
  history.replaceState(null, "", `#${parameters}`);
}

function restoreUrlState() {
  const parameters = new URLSearchParams(location.hash.slice(1));
  if (linksByMethod.has(parameters.get("method"))) state.method = parameters.get("method");
  if (parameters.has("echoes")) state.showEchoes = parameters.get("echoes") === "1";
  state.minScore = clamp(Number(parameters.get("minimum")) || 0, 0, 1);
  renderPage();
  const indices = SIDES.map((side) => witnesses[side].indexByPos.get(Number(parameters.get(LINE_PARAMETERS[side]))));
  if (indices.some((index) => index !== undefined)) selectLineOrPair(indices);
  else if (visibleLinks.links.length) selectPair(visibleLinks.links[0].indices, 0);
  const topPositions = parameters.get("at")?.split("_", 2) ?? [];
  topPositions.forEach((position, side) => scrollPane(side, position * rowHeight));
  scheduleFrame();
}
