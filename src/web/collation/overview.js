// The overview: a vertical strip for each witness, darker where more of its words differ.

// Sizes in pixels.
const OVERVIEW_MARGIN = 6;
const OVERVIEW_BIN_HEIGHT = 3; // Differences are summed over bins of this height.
const MAX_OVERVIEW_ROW_HEIGHT = 8;

const overviewCanvas = $("#overview");
const stripsCanvas = document.createElement("canvas"); // Offscreen, so that scrolling only copies it.

function computeOverviewLayout() {
  const { clientWidth: width, clientHeight: height } = overviewCanvas;
  const rowHeight = Math.min((height - 2 * OVERVIEW_MARGIN) / Math.max(table.rowCount, 1), MAX_OVERVIEW_ROW_HEIGHT);
  return { width, height, rowHeight, stripWidth: (width - 2 * OVERVIEW_MARGIN) / WITNESS_COUNT };
}

function drawOverviewStrips() {
  const layout = computeOverviewLayout();
  const { rowHeight, stripWidth } = layout;
  const context = resetCanvas(stripsCanvas, layout);
  const rowsPerBin = Math.max(Math.round(OVERVIEW_BIN_HEIGHT / rowHeight), 1);
  const filledWidth = stripWidth > 4 ? stripWidth - 1 : stripWidth;
  const [extantColour, variantColour, movedColour] = ["--border", "--difference", "--echo"].map(getCssVariable);
  const fillBin = (colour, opacity, witness, start, rowCount) => {
    context.fillStyle = colour;
    context.globalAlpha = opacity;
    const [x, y] = [OVERVIEW_MARGIN + witness * stripWidth, OVERVIEW_MARGIN + start * rowHeight];
    context.fillRect(x, y, filledWidth, rowCount * rowHeight);
  };
  for (let start = 0; start < table.rowCount; start += rowsPerBin) {
    const rowCount = Math.min(rowsPerBin, table.rowCount - start);
    for (const witness of WITNESS_INDICES) {
      const stateCounts = STATE_CLASSES.map(() => 0);
      let movedCount = 0;
      for (let row = start; row < start + rowCount; row++) {
        stateCounts[getCellState(row, witness)]++;
        const wordIndex = getWordIndex(row, witness);
        if (wordIndex >= 0) movedCount += table.wordOrders[witness].movedFlags[wordIndex];
      }
      const variantFraction = (stateCounts[CellState.VARIANT] + stateCounts[CellState.OMITTED]) / rowCount;
      fillBin(extantColour, 1 - stateCounts[CellState.LACUNA] / rowCount, witness, start, rowCount);
      fillBin(variantColour, variantFraction ** 0.7, witness, start, rowCount);
      if (movedCount) fillBin(movedColour, 0.35 + (0.65 * movedCount) / rowCount, witness, start, rowCount);
    }
  }
}

/** Copy the strips to the screen, and outline the rows that the table shows. */
function drawOverviewViewport() {
  const layout = computeOverviewLayout();
  const { width, height, rowHeight } = layout;
  const context = resetCanvas(overviewCanvas, layout);
  const [top, bottom] = getVisibleRows();
  context.drawImage(stripsCanvas, 0, 0, width, height);
  context.strokeStyle = getCssVariable("--foreground");
  context.lineWidth = 1.5;
  context.strokeRect(2, OVERVIEW_MARGIN + top * rowHeight, width - 4, Math.max((bottom - top) * rowHeight, 3));
}

function handleOverviewPointer(event) {
  const { rowHeight, stripWidth } = computeOverviewLayout();
  const witness = clamp(Math.floor((event.offsetX - OVERVIEW_MARGIN) / stripWidth), 0, WITNESS_COUNT - 1);
  overviewCanvas.title = witnesses[witness].title;
  if (event.type === "pointerdown") overviewCanvas.setPointerCapture(event.pointerId);
  if (overviewCanvas.hasPointerCapture(event.pointerId)) {
    selectCell(Math.floor((event.offsetY - OVERVIEW_MARGIN) / rowHeight), isShown(witness) ? witness : view.witness);
  }
}
overviewCanvas.addEventListener("pointerdown", handleOverviewPointer);
overviewCanvas.addEventListener("pointermove", handleOverviewPointer);
