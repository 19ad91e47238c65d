// The middle view: two panes of text that scroll together, and ribbons for their links.
// The panes are virtualized: only the lines in or near the viewport are in the document.

const OVERSCAN_ROW_COUNT = 12;
const MIN_FONT_SCALE = 0.82; // The font shrinks to this scale before lines wrap.
const MAX_TEXT_ROWS = 4; // Per line.
const WIDTH_SAMPLE_SIZE = 500;
const WIDTH_QUANTILE = 0.98; // The fraction of lines that must fit into a row.
const MAX_NARROW_WINDOW_WIDTH = 704; // In pixels: 44rem, the breakpoint that hides labels.
const MAX_LABEL_WIDTH = 68;
const MAX_INCREMENTAL_SCROLL = 3; // In lines. A selection that is further out of view is centered.
const MIDDLE_MAX_ECHOES = 10;
const STUB_DISTANCE = 0.9; // From the viewport's center, in viewport heights.
const DECISION_SYMBOLS = { force: "✓", forbid: "✕" };

const panes = $$(".pane");
const renderedLines = [new Map(), new Map()]; // For each side, the elements by line index.
const knownScrollTops = [0, 0]; // To tell the user's scroll events from those that the script causes.
let rowHeight = 26;
let isFrameScheduled = false;

/** Set and return the width of the label column, which is 0 if labels only repeat line numbers. */
function updateLabelWidth(side) {
  const { id, lines } = witnesses[side];
  const maxLength = lines
    .filter(({ pos, label }) => label && label !== String(pos))
    .reduce((length, { label }) => Math.max(length, stripSiglum(id, label).length), 0);
  const width = maxLength && innerWidth > MAX_NARROW_WINDOW_WIDTH ? Math.min(6 * maxLength + 8, MAX_LABEL_WIDTH) : 0;
  panes[side].classList.toggle("labelled", width > 0);
  panes[side].style.setProperty("--label-width", `${width}px`);
  return width;
}

/** Set one row height and font scale for all lines, such that all but the longest few fit. */
function updateRowHeight() {
  const lines = witnesses.flatMap((witness) => witness.lines);
  const [fontSize, leading, gutterWidth] = ["--font-size", "--line-height", "--gutter"].map((name) => parseFloat(getCssVariable(name)));
  const sampleStep = Math.ceil(lines.length / WIDTH_SAMPLE_SIZE);
  const sampleWidths = lines.filter((_, index) => index % sampleStep === 0).map(({ text }) => measureTextWidth(text, fontSize));
  const requiredWidth = sampleWidths.sort((x, y) => x - y)[Math.floor(sampleWidths.length * WIDTH_QUANTILE)] ?? 0;
  const labelWidths = SIDES.map(updateLabelWidth);
  const availableWidth = Math.max(panes[0].clientWidth - gutterWidth - Math.max(...labelWidths) - 8, 1);
  const widthRatio = requiredWidth / availableWidth;
  const textRowCount = clamp(Math.ceil(widthRatio * MIN_FONT_SCALE), 1, MAX_TEXT_ROWS);
  // Wrapping at word boundaries leaves a part of the rows unused.
  const usableRowCount = textRowCount > 1 ? textRowCount - 0.3 : 1;
  const fontScale = clamp(usableRowCount / widthRatio, MIN_FONT_SCALE, 1);
  rowHeight = leading * textRowCount + 6;
  $("#middle").style = `--text-row-count: ${textRowCount}; --font-scale: ${fontScale}; --row-height: ${rowHeight}px`;
  for (const side of SIDES) {
    panes[side].firstElementChild.style.height = `${witnesses[side].lines.length * rowHeight}px`;
  }
}

/** Return the positions, as fractional line indices, of the top and bottom of a pane's viewport. */
function getVisibleRange(side) {
  const { scrollTop, clientHeight } = panes[side];
  return [scrollTop / rowHeight, Math.min((scrollTop + clientHeight) / rowHeight, witnesses[side].lines.length)];
}

const getCenterPosition = (side) => (panes[side].scrollTop + panes[side].clientHeight / 2) / rowHeight;

function isLineInViewport(side, index) {
  const [start, end] = getVisibleRange(side);
  return index !== null && index + 1 > start && index < end;
}

function scrollPane(side, scrollTop) {
  panes[side].scrollTop = scrollTop;
  knownScrollTops[side] = panes[side].scrollTop;
}

/** Scroll the other pane to match `side`: at mid-height, or nearer the edge at either end of the text. */
function syncOtherPane(side) {
  const { scrollTop, clientHeight, scrollHeight } = panes[side];
  const scrollBottom = scrollHeight - clientHeight - scrollTop;
  const centerY = clientHeight / 2;
  const syncY = scrollTop <= scrollBottom ? Math.min(scrollTop, centerY) : Math.max(clientHeight - scrollBottom, centerY);
  scrollPane(1 - side, mapPosition(side, (scrollTop + syncY) / rowHeight) * rowHeight - syncY);
  scheduleFrame();
}

function centerPane(side, position) {
  scrollPane(side, position * rowHeight - panes[side].clientHeight / 2);
  syncOtherPane(side);
}

/** Return by how many lines a pane must scroll to show its selected line with a one-line margin. */
function getScrollDistance(side) {
  const [start, end] = getVisibleRange(side);
  const index = state.selection[side];
  return Math.min(index - 1 - start, 0) || Math.max(index + 2 - end, 0);
}

function scrollSelectionIntoView() {
  const { activeSide: side, selection } = state;
  if (selection[side] === null) return;
  const distance = getScrollDistance(side);
  if (Math.abs(distance) > MAX_INCREMENTAL_SCROLL) centerPane(side, selection[side] + 0.5);
  else if (distance) centerPane(side, getCenterPosition(side) + distance);
  if (selection[1 - side] !== null && getScrollDistance(1 - side)) {
    scrollPane(1 - side, panes[side].scrollTop + (selection[1 - side] - selection[side]) * rowHeight);
  }
}

function createLineElement(side, index) {
  const line = getLine(side, index);
  const { pos, text, label, isCompared } = line;
  const links = visibleLinks.getByLine(side, index);
  const decisionSymbols = new Set(links.map(({ key }) => DECISION_SYMBOLS[getDecision(key)]));
  const hasUnsavedDecision = links.some(({ key }) => decisionStore.unsavedSubjects.has(key));
  const echoCount = links.filter(isEcho).length;
  const isLinked = allLinks.getByLine(side, index).some(isActive);
  return createElement(
    "div",
    {
      id: `line-${side}-${pos}`,
      class: `line ${!isCompared ? "uncompared" : isLinked ? "" : "unlinked"}`,
      role: "option",
      title: label ? `${label}: ${text}` : text,
      style: `top: ${index * rowHeight}px`,
      "aria-selected": state.selection[side] === index,
      "data-index": index,
    },
    createElement("span", { class: "number" }, pos),
    createElement("span", { class: "label" }, truncateLabel(stripSiglum(witnesses[side].id, label))),
    createElement("span", { class: "text", dir: "auto" }, ...renderLineText(line)),
    createElement("span", { class: hasUnsavedDecision ? "decision unsaved" : "decision" }, [...decisionSymbols].join("")),
    createElement("span", { class: "echo-count" }, echoCount ? `≈${echoCount}` : ""),
  );
}

/** Add the lines that have come into view, and remove those that have left it. */
function renderVisibleLines(side) {
  const [viewportStart, viewportEnd] = getVisibleRange(side);
  const start = Math.max(Math.floor(viewportStart) - OVERSCAN_ROW_COUNT, 0);
  const end = Math.min(Math.ceil(viewportEnd) + OVERSCAN_ROW_COUNT, witnesses[side].lines.length);
  const elements = renderedLines[side];
  for (const [index, element] of elements) {
    if (index < start || index >= end) {
      element.remove();
      elements.delete(index);
    }
  }
  for (let index = end - 1; index >= start; index--) {
    if (elements.has(index)) continue;
    elements.set(index, createLineElement(side, index));
    panes[side].firstElementChild.insertBefore(elements.get(index), elements.get(index + 1) ?? null);
  }
  panes[side].setAttribute("aria-activedescendant", elements.get(state.selection[side])?.id ?? "");
}

function findLinksInViewport() {
  const links = new Set();
  for (const side of SIDES) {
    const [start, end] = getVisibleRange(side);
    for (let index = Math.floor(start); index < end; index++) {
      for (const link of visibleLinks.getByLine(side, index)) links.add(link);
    }
  }
  return [...links];
}

function renderRibbons() {
  const { clientWidth: width, clientHeight: height } = $("#ribbons");
  const selectedKey = getSelectedKey();
  const scrollTops = panes.map((pane) => pane.scrollTop);
  const halfThickness = Math.min(rowHeight / 2 - 3, 9);
  const ribbons = [];
  const stubLabels = new Map(); // By position, so that labels do not overlap.
  for (const link of limitEchoes(findLinksInViewport(), MIDDLE_MAX_ECHOES)) {
    const xs = [0, width];
    const ys = SIDES.map((side) => (link.indices[side] + 0.5) * rowHeight - scrollTops[side]);
    // A link to a line far outside the viewport is drawn as a stub, labelled with that line's number.
    const farSide = SIDES.find((side) => Math.abs(ys[side] - height / 2) > height * STUB_DISTANCE);
    const isStub = farSide !== undefined;
    if (isStub) {
      const labelText = `${ys[farSide] < 0 ? "↑" : "↓"}${getLine(farSide, link.indices[farSide]).pos}`;
      const yOffset = isEcho(link) ? Math.sign(ys[farSide]) * 2 * rowHeight : 0;
      xs[farSide] = width * (farSide ? 0.48 : 0.52);
      ys[farSide] = ys[1 - farSide] + yOffset;
      const attributes = { x: farSide ? 3 : width - 3, y: ys[farSide] + 3, "text-anchor": farSide ? "start" : "end" };
      if (!isEcho(link)) stubLabels.set(`${farSide} ${ys[farSide]}`, createSvgElement("text", attributes, labelText));
    }
    const centerX = (xs[0] + xs[1]) / 2;
    const formatEdge = (startSide, yOffset) => {
      const [startY, endY] = [ys[startSide] + yOffset, ys[1 - startSide] + yOffset];
      return `${xs[startSide]} ${startY}C${centerX} ${startY} ${centerX} ${endY} ${xs[1 - startSide]} ${endY}`;
    };
    const kindClass = link.kind === "echo" && !isEcho(link) ? "" : (link.kind ?? "");
    ribbons.push(
      createSvgElement("path", {
        d: isEcho(link) ? `M${formatEdge(0, 0)}` : `M${formatEdge(0, -halfThickness)}L${formatEdge(1, halfThickness)}Z`,
        class: `ribbon ${kindClass} ${isUnconfirmed(link) ? "positional" : ""} ${isInactive(link) ? "inactive" : ""} ${link.key === selectedKey ? "selected" : ""}`,
        style: `--ribbon-opacity: ${isStub ? 0.12 : 0.08 + 0.42 * (link.score ?? 1) ** 2}`,
        "data-key": link.key,
      }),
    );
  }
  $("#ribbons").replaceChildren(...ribbons, ...stubLabels.values());
}

function scheduleFrame() {
  if (isFrameScheduled) return;
  isFrameScheduled = true;
  requestAnimationFrame(renderFrame);
}

/** Update everything that depends on the scroll position. */
function renderFrame() {
  isFrameScheduled = false;
  SIDES.forEach(renderVisibleLines);
  renderRibbons();
  drawDistantViewports();
  scheduleUrlUpdate();
}

function renderMiddleView() {
  for (const side of SIDES) {
    renderedLines[side].clear();
    panes[side].firstElementChild.replaceChildren();
  }
  renderFrame();
}

for (const side of SIDES) {
  panes[side].addEventListener("scroll", () => {
    if (Math.abs(panes[side].scrollTop - knownScrollTops[side]) < 1) return;
    knownScrollTops[side] = panes[side].scrollTop;
    syncOtherPane(side);
  });
  panes[side].addEventListener("click", ({ target, shiftKey }) => {
    const index = target.closest(".line")?.dataset.index;
    if (index === undefined) return;
    if (shiftKey) selectPair(state.selection.with(side, Number(index)), side);
    else if (getSelection().isCollapsed) selectLine(side, Number(index));
  });
}
$("#ribbons").addEventListener("click", ({ target }) => {
  const link = visibleLinks.getByKey(target.dataset.key);
  if (link) selectPair(link.indices, isLineInViewport(0, link.indices[0]) ? 0 : 1);
});
$("#ribbons").addEventListener("wheel", ({ deltaY }) => panes[0].scrollBy(0, deltaY), { passive: true });
