// The columns of the table: which witnesses are shown, in what order, and how wide.

// Sizes in pixels.
const CELL_FONT_SIZE = 16;
const CELL_PADDING = 12;
const MIN_COLUMN_WIDTH = 84;
const MAX_COLUMN_WIDTH = 220;
const MAX_SHRUNK_WORD_WIDTH = 112; // So that six columns always fit a window of 1280 pixels.
const LABEL_WIDTH = 24;
const TITLE_CHARACTER_WIDTH = 8;
const SCROLLBAR_WIDTH = 18;
// A column is wide enough for the first fraction of its words if there is room, and else for the second.
const WIDTH_QUANTILES = [0.999, 0.9];
const WIDTH_SAMPLE_SIZE = 10_000 / WITNESS_COUNT + 200;

const tablePane = $("#table");

/** For each witness, its preferred and its minimum column width. */
const columnWidthLimits = witnesses.map(({ title, words }) => {
  const stride = Math.ceil(words.length / WIDTH_SAMPLE_SIZE);
  const sample = words.filter((_, index) => index % stride === 0);
  const widths = sample.map((word) => measureTextWidth(word, CELL_FONT_SIZE)).sort((a, b) => a - b);
  const [long, typical] = WIDTH_QUANTILES.map((quantile) => widths[Math.floor(widths.length * quantile)] ?? 0);
  const preferredWidth = Math.max(long, typical + LABEL_WIDTH, TITLE_CHARACTER_WIDTH * title.length);
  return [preferredWidth, Math.min(typical, MAX_SHRUNK_WORD_WIDTH)].map((width) =>
    clamp(Math.ceil(width) + CELL_PADDING, MIN_COLUMN_WIDTH, MAX_COLUMN_WIDTH),
  );
});

// The { left, width } of each shown witness, from left to right. The base is first.
let columns = new Map();

const isShown = (witness) => witness === view.baseIndex || !view.hiddenWitnesses.has(witness);
const getPinnedWidth = () => columns.get(view.baseIndex)?.width ?? 0;

/** Return the attributes that position a cell or the header of `witness`, which has the CSS `classes`. */
function getColumnAttributes(witness, classes) {
  const { left, width } = columns.get(witness);
  return {
    class: witness === view.baseIndex ? `${classes} pinned` : classes,
    style: `left: ${left}px; width: ${width}px`,
  };
}

/** Fill `columns`. They shrink to fit the pane; if they cannot all fit, a whole number of them does. */
function layOutColumns() {
  const shownWitnesses = WITNESS_INDICES.filter(isShown).sort(
    (a, b) => (b === view.baseIndex) - (a === view.baseIndex),
  );
  const sumWidths = (limit) => shownWitnesses.reduce((sum, witness) => sum + columnWidthLimits[witness][limit], 0);
  const [preferredWidth, minWidth] = [sumWidths(0), sumWidths(1)];
  const overviewWidth = clamp(8 * WITNESS_COUNT + 12, 52, 100);
  $("main").style = `--table-width: ${preferredWidth + SCROLLBAR_WIDTH}px; --overview-width: ${overviewWidth}px`;
  const paneWidth = tablePane.clientWidth;
  const slack = clamp((paneWidth - minWidth) / Math.max(preferredWidth - minWidth, 1), 0, 1);
  const fittingCount = Math.max(Math.floor((paneWidth * shownWitnesses.length) / minWidth), 1);
  columns = new Map();
  let left = 0;
  for (const witness of shownWitnesses) {
    const [preferred, minimum] = columnWidthLimits[witness];
    const width = Math.floor(minWidth > paneWidth ? paneWidth / fittingCount : minimum + slack * (preferred - minimum));
    columns.set(witness, { left, width });
    left += width;
  }
  $("#column-headers").style.width = $("#rows").style.width = `${left}px`;
  $("#column-headers").replaceChildren(
    ...shownWitnesses.map((witness) => {
      const { id, title } = witnesses[witness];
      return createElement(
        "div",
        { role: "columnheader", title: id.endsWith(title) ? id : title, ...getColumnAttributes(witness, "") },
        title,
      );
    }),
  );
  $$("#witness-menu input").forEach((checkbox, witness) => {
    checkbox.checked = isShown(witness);
    checkbox.disabled = witness === view.baseIndex || (checkbox.checked && columns.size === 1);
  });
  $("#witness-menu summary").textContent =
    `Witnesses: ${columns.size === WITNESS_COUNT ? "all" : `${columns.size} of`} ${WITNESS_COUNT}`;
}

/** Return the shown witnesses that are not wholly in the viewport, as [on the left, on the right]. */
function findOffscreenWitnesses() {
  const { scrollLeft, clientWidth } = tablePane;
  const scrollingColumns = [...columns].filter(([witness]) => witness !== view.baseIndex);
  return [
    scrollingColumns.filter(([, { left }]) => left + CELL_PADDING < scrollLeft + getPinnedWidth()),
    scrollingColumns.filter(([, { left, width }]) => left + width - CELL_PADDING > scrollLeft + clientWidth),
  ].map((entries) => entries.map(([witness]) => witness));
}

/** Say how many columns are outside the viewport, so that the table does not look complete. */
function updateScrollButtons() {
  const [leftWitnesses, rightWitnesses] = findOffscreenWitnesses();
  for (const [button, group, label] of [
    [$("#scroll-left"), leftWitnesses, `← ${leftWitnesses.length} more`],
    [$("#scroll-right"), rightWitnesses, `${rightWitnesses.length} more →`],
  ]) {
    Object.assign(button, { hidden: !group.length, textContent: label, title: formatSigla(group) });
  }
}

for (const [id, direction] of [
  ["scroll-left", -1],
  ["scroll-right", 1],
]) {
  $(`#${id}`).addEventListener("click", () => {
    tablePane.scrollLeft += direction * Math.max(tablePane.clientWidth - getPinnedWidth(), MIN_COLUMN_WIDTH);
  });
}
