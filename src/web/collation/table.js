// The table, with a column per witness and a row per word. Only the visible cells are rendered.

// These sizes, in pixels, must match collation.css.
const ROW_HEIGHT = 24;
const HEADER_HEIGHT = 30;
const CORRECTION_MARK_WIDTH = 14;
const MIN_CELL_FONT_SIZE = 10; // A word that is wider than its column is set smaller, down to this size.
// Rows and columns are rendered this far beyond the viewport.
const OVERSCAN_ROWS = 6;
const OVERSCAN_PIXELS = 100;
const SCROLL_MARGIN_ROWS = 3; // This much context stays visible around the selection.
const MAX_SCROLL_STEP_ROWS = 3; // A selection further outside the viewport is scrolled to the centre.

/** Return the top and the bottom of the viewport, as fractional row indices. */
function getVisibleRows() {
  const bottom = tablePane.scrollTop + tablePane.clientHeight - HEADER_HEIGHT;
  return [tablePane.scrollTop / ROW_HEIGHT, Math.min(bottom / ROW_HEIGHT, table.rowCount)];
}

/** Return the CSS classes that show how a cell relates to the others in its row. */
function getCellClasses(row, witness) {
  const wordIndex = getWordIndex(row, witness);
  const wordKey = formatWordKey(witness, wordIndex);
  const { movedFlags } = table.wordOrders[witness];
  const isDescent = (index) => table.wordRows[witness][index] > table.wordRows[witness][index + 1];
  const isInOrder = wordIndex >= 0 && !movedFlags[wordIndex];
  const classFlags = {
    [STATE_CLASSES[getDisplayedState(row, witness)]]: true,
    moved: movedFlags[wordIndex],
    "before-moved": isInOrder && movedFlags[wordIndex + 1],
    transposed:
      isInOrder &&
      [wordIndex - 1, wordIndex].some((index) => isDescent(index) && !movedFlags[index] && !movedFlags[index + 1]),
    joined: isJoinedCell(row, witness),
    lemma: table.lemmaWitnesses[row] === witness,
    corrected: decisionStore.decisions.has(wordKey) || markedWords.has(wordKey),
    unsaved: decisionStore.unsavedSubjects.has(wordKey) || markedWords.get(wordKey),
  };
  return Object.keys(classFlags)
    .filter((name) => classFlags[name])
    .join(" ");
}

function createCell(row, witness) {
  const text = getCellText(row, witness);
  const line = witnesses[witness].lineStarts.get(getWordIndex(row, witness));
  const attributes = {
    id: `cell-${row}-${witness}`,
    ...getColumnAttributes(witness, `cell ${getCellClasses(row, witness)}`),
    role: "gridcell",
    "aria-selected": row === view.row && witness === view.witness,
    ...(text && { title: line ? `${text} (${formatLineLabel(witness, line)})` : text, draggable: true }),
    ...(line && { "data-line": line.isRepeated ? "" : formatLineLabel(witness, line) }),
  };
  if (!text) return createElement("div", attributes);
  const markWidth = attributes.class.includes("corrected") ? CORRECTION_MARK_WIDTH : 0;
  const fontSize = (columns.get(witness).width - CELL_PADDING - markWidth) / measureTextWidth(text, 1);
  const style = fontSize < CELL_FONT_SIZE ? { style: `font-size: ${Math.max(fontSize, MIN_CELL_FONT_SIZE)}px` } : {};
  return createElement("div", attributes, createElement("bdi", style, text));
}

function updateTableHeight() {
  $("#rows").style.height = `${table.rowCount * ROW_HEIGHT}px`;
}

function renderTable() {
  updateTableHeight();
  const [top, bottom] = getVisibleRows();
  const minLeft = tablePane.scrollLeft - OVERSCAN_PIXELS;
  const maxLeft = tablePane.scrollLeft + tablePane.clientWidth + OVERSCAN_PIXELS;
  const visibleWitnesses = [...columns.keys()].filter((witness) => {
    const { left, width } = columns.get(witness);
    return witness === view.baseIndex || (left + width > minLeft && left < maxLeft);
  });
  updateScrollButtons(); // Before the rows change, since it reads the layout.
  const endRow = Math.min(bottom + OVERSCAN_ROWS, table.rowCount);
  const rowElements = [];
  for (let row = Math.max(Math.floor(top) - OVERSCAN_ROWS, 0); row < endRow; row++) {
    const attributes = {
      role: "row",
      class: isRowInRange(row, view.unit) ? "selected-unit" : "",
      style: `top: ${row * ROW_HEIGHT}px`,
    };
    rowElements.push(createElement("div", attributes, ...visibleWitnesses.map((witness) => createCell(row, witness))));
  }
  $("#rows").replaceChildren(...rowElements);
  tablePane.setAttribute("aria-activedescendant", `cell-${view.row}-${view.witness}`);
  drawOverviewViewport();
}

/** Scroll just enough to show the selected cell and, from its start, its unit; or centre them if they are far. */
function scrollToSelection() {
  updateTableHeight();
  const [top, bottom] = getVisibleRows();
  const maxRowCount = Math.max(bottom - top - 2 * SCROLL_MARGIN_ROWS, 1);
  const { unit, row } = view;
  const start = unit.end - unit.start <= maxRowCount ? unit.start : row;
  const end = start === unit.start ? Math.min(unit.end, start + maxRowCount) : row + 1;
  const overflowRows = Math.min(start - SCROLL_MARGIN_ROWS - top, 0) || Math.max(end + SCROLL_MARGIN_ROWS - bottom, 0);
  const isFar = Math.abs(overflowRows) > MAX_SCROLL_STEP_ROWS;
  tablePane.scrollTop += ROW_HEIGHT * (isFar ? (start + end - top - bottom) / 2 : overflowRows);
  if (view.witness === view.baseIndex) return;
  const { left, width } = columns.get(view.witness);
  tablePane.scrollLeft = clamp(tablePane.scrollLeft, left + width - tablePane.clientWidth, left - getPinnedWidth());
}

/** Return [row, witness] for the cell that an event targets, or undefined. */
const getEventCell = ({ target }) => target.closest?.(".cell")?.id.split("-").slice(1).map(Number);

tablePane.addEventListener("scroll", renderTable);
tablePane.addEventListener("mousedown", (event) => {
  if (event.shiftKey) event.preventDefault(); // A shift-click would otherwise select text.
});
tablePane.addEventListener("click", (event) => {
  const cell = getEventCell(event);
  if (cell && event.shiftKey) moveSelectedWord(cell[0]);
  else if (cell) selectCell(...cell);
});

let draggedCell;
tablePane.addEventListener("dragstart", (event) => {
  draggedCell = getEventCell(event);
});
tablePane.addEventListener("dragover", (event) => {
  if (!draggedCell || !getEventCell(event)) return;
  event.preventDefault();
  $("#rows .drop-target")?.classList.remove("drop-target");
  event.target.closest("[role=row]").classList.add("drop-target");
});
tablePane.addEventListener("drop", (event) => {
  event.preventDefault();
  const [row] = getEventCell(event);
  selectCell(...draggedCell);
  draggedCell = undefined;
  moveSelectedWord(row);
});
tablePane.addEventListener("dragend", () => {
  draggedCell = undefined;
  renderTable();
});
