// Selection, the controls, keyboard shortcuts, and start-up.

const MAX_DOUBTFUL_SCORE = 0.55;

function renderPage() {
  updateLinkIndexes();
  const counts = [formatCount(visibleLinks.links.filter(isActive).length, "link")];
  if (state.showEchoes) counts.push(formatCount(visibleLinks.links.filter(isEcho).length, "echo", "echoes"));
  $("#summary").textContent = counts.join(", ");
  $(`#methods [value=${state.method}]`).checked = true;
  $("#min-score").value = state.minScore;
  $("#min-score-value").value = state.minScore.toFixed(2);
  $("#show-echoes").checked = state.showEchoes;
  drawDistantLinks();
  renderMiddleView();
  renderCloseView();
}

function updateState(changes) {
  Object.assign(state, changes);
  renderPage();
}

/** Select a line index, or null, on each side. The pane of `activeSide` leads the scrolling. */
function selectPair(indices, activeSide) {
  Object.assign(state, { selection: [...indices], activeSide });
  getSelection().empty();
  scrollSelectionIntoView();
  if (state.showEchoes) drawDistantLinks();
  renderMiddleView();
  renderCloseView();
}

/** Select a line, together with the other line of its best link if it has one. */
function selectLine(side, index) {
  if (!getLine(side, index)) return;
  const getPriority = (link) => 2 * isActive(link) + (link.score ?? 1);
  const links = allLinks.getByLine(side, index).filter(passesEchoFilter);
  const [bestLink] = links.sort((x, y) => getPriority(y) - getPriority(x));
  selectPair(bestLink?.indices ?? [null, null].with(side, index), side);
}

/** Select two lines or, if one of the two `indices` is undefined, one line with its best link. */
function selectLineOrPair(indices) {
  const sides = SIDES.filter((side) => indices[side] !== undefined);
  if (sides.length === 2) selectPair(indices, 0);
  else if (sides.length) selectLine(sides[0], indices[sides[0]]);
}

/** Select the first of `pairs` after the selection or the top of the viewport, wrapping around. */
function selectNextPair(pairs, emptyMessage) {
  const [indexA, indexB] = state.selection;
  const start = isLineInViewport(0, indexA) ? [indexA, indexB ?? -1] : [Math.floor(getVisibleRange(0)[0]), -1];
  const nextPair = pairs.sort(compareIndices).find((indices) => compareIndices(indices, start) > 0) ?? pairs[0];
  if (nextPair) selectPair(nextPair, 0);
  else $("#link-status").replaceChildren(emptyMessage);
}

function selectNextDoubtfulLink() {
  const doubtfulLinks = allLinks.links
    .filter((link) => isActive(link) && !getDecision(link.key))
    .filter((link) => link.score < MAX_DOUBTFUL_SCORE || link.isPositional);
  selectNextPair(doubtfulLinks.map((link) => link.indices), "No doubtful links remain.");
}

function selectNextMovedPassage() {
  selectNextPair(findMovedPassages().map(({ first }) => first), "No moved passage is shown.");
}

/** Set `decision`, "force" or "forbid", for the selected pair, or remove it if it is already set. */
function toggleDecision(decision) {
  const key = getSelectedKey();
  if (key !== null) decisionStore.applyChanges([[key, getDecision(key) === decision ? null : decision]]);
}

/** Return the indices of the lines with the label `query` or, if there are none, with that number. */
function findLinesByLabel(side, query) {
  const { lines, indexByPos } = witnesses[side];
  const indices = [...lines.keys()].filter((index) => matchesLabel(lines[index].label, query));
  return indices.length || !indexByPos.has(Number(query)) ? indices : [indexByPos.get(Number(query))];
}

/** Return the index of the line that is entered in the input of `side`, or undefined. */
function parseLineInput(side) {
  const query = lineInputs[side].value.trim();
  if (!query) return undefined;
  // The inputs display line numbers, so an integer is a line number before it is a label.
  const index = /^\d+$/.test(query) ? witnesses[side].indexByPos.get(Number(query)) : undefined;
  return index ?? findLinesByLabel(side, query)[0];
}

/** Return [side, index] of each line that matches `query`: by label first, then by text in reading order. */
function searchWitnesses(query) {
  const collectMatches = (findIndices) => SIDES.flatMap((side) => findIndices(side).map((index) => [side, index]));
  const getSortKey = ([side, index]) => (side ? mapPosition(side, index + 0.5) + 0.01 : index + 0.5);
  const labelMatches = collectMatches((side) => findLinesByLabel(side, query));
  const textMatches = collectMatches((side) => witnesses[side].searchLines(query));
  textMatches.sort((x, y) => getSortKey(x) - getSortKey(y));
  const uniqueMatches = new Map([...labelMatches, ...textMatches].map((match) => [String(match), match]));
  return [...uniqueMatches.values()];
}

function handlePaneKey(side, event) {
  if (event.altKey || event.metaKey) return;
  const [start, end] = getVisibleRange(side);
  const pageSize = Math.floor(end - start);
  const lastIndex = witnesses[side].lines.length - 1;
  const steps = { ArrowUp: -1, ArrowDown: 1, PageUp: -pageSize, PageDown: pageSize, Home: -lastIndex, End: lastIndex };
  if (event.key in steps) {
    const selectedIndex = state.selection[side];
    const index = isLineInViewport(side, selectedIndex) ? selectedIndex : Math.floor(getCenterPosition(side));
    selectLine(side, clamp(index + steps[event.key], 0, lastIndex));
  } else if (event.key === "ArrowLeft" || event.key === "ArrowRight") {
    panes[Number(event.key === "ArrowRight")].focus();
  } else {
    return;
  }
  event.preventDefault();
}

function handleResize() {
  const topPositions = SIDES.map((side) => getVisibleRange(side)[0]);
  updateRowHeight();
  topPositions.forEach((position, side) => scrollPane(side, position * rowHeight));
  drawDistantLinks();
  renderMiddleView();
}

$("#methods").addEventListener("change", ({ target }) => updateState({ method: target.value }));
$("#min-score").addEventListener("input", ({ target }) => updateState({ minScore: Number(target.value) }));
$("#show-echoes").addEventListener("change", ({ target }) => updateState({ showEchoes: target.checked }));
$("#next-moved").addEventListener("click", selectNextMovedPassage);
$("#next-doubtful").addEventListener("click", selectNextDoubtfulLink);
for (const formatButton of $$("[data-format]")) {
  formatButton.addEventListener("click", () => downloadLinks(formatButton.dataset.format));
}
for (const decisionButton of $$("[data-decision]")) {
  decisionButton.addEventListener("click", () => toggleDecision(decisionButton.dataset.decision));
}

lineInputs.forEach((input, side) => {
  input.addEventListener("input", () => {
    input.dataset.edited = "";
    const isValid = !input.value.trim() || parseLineInput(side) !== undefined;
    input.setCustomValidity(isValid ? "" : `${witnesses[side].title} has no line ${input.value}.`);
  });
});
$("#line-form").addEventListener("submit", (event) => {
  event.preventDefault();
  // If only one input was edited, show that line's own link and ignore the other input's old value.
  const editedSides = SIDES.filter((side) => "edited" in lineInputs[side].dataset && lineInputs[side].value.trim());
  const usedSides = editedSides.length === 1 ? editedSides : SIDES;
  selectLineOrPair(SIDES.map((side) => (usedSides.includes(side) ? parseLineInput(side) : undefined)));
});
$("#pair-lines").addEventListener("click", () => {
  if ($("#line-form").reportValidity()) selectLineOrPair(SIDES.map(parseLineInput));
});
bindSearchForm(searchWitnesses, ([side, index]) => selectLine(side, index));

const SHORTCUT_ACTIONS = {
  a: () => toggleDecision("force"),
  r: () => toggleDecision("forbid"),
  n: selectNextDoubtfulLink,
  m: selectNextMovedPassage,
};
addEventListener("keydown", (event) => {
  if (isShortcut(event) && !event.repeat) SHORTCUT_ACTIONS[event.key.toLowerCase()]?.();
});
for (const side of SIDES) panes[side].addEventListener("keydown", (event) => handlePaneKey(side, event));
addEventListener("hashchange", restoreUrlState);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", renderPage);

updateRowHeight();
restoreUrlState();
new ResizeObserver(handleResize).observe($("main"));
document.body.dataset.ready = "";
