// The witnesses, the aligner's table, the current table and the state of the view.
//
// A variable named `witness` is a witness's index, which is also its column. Tables are flat arrays
// in row-major order. A range of rows is { start, end }, where `end` is exclusive.

// Special values among the reading ids.
const NO_WORD = -1;
const LACUNA = -2;
// The states of a cell, as in collation/cell_states.py, and the CSS class of each.
const CellState = { SAME: 0, SPELLING: 1, VARIANT: 2, OMITTED: 3, LACUNA: 4 };
const STATE_CLASSES = Object.keys(CellState).map((name) => name.toLowerCase());

const WITNESS_COUNT = data.witnesses.length;
const WITNESS_INDICES = [...data.witnesses.keys()];

const textIds = new Map(); // An id for each distinct word, as written.

const witnesses = data.witnesses.map(({ id, manuscript, title, text, rowDeltas, readings, lineStarts }) => {
  const sourceWords = text ? text.split(" ") : [];
  const words = text.includes("\n") ? sourceWords.map((word) => word.replaceAll("\n", "")) : sourceWords;
  const isLabelRepeated = (index) => lineStarts[index][2] !== "" && lineStarts[index][2] === lineStarts[index - 1]?.[2];
  let row = 0;
  return {
    id,
    manuscript,
    title,
    words,
    textIds: Int32Array.from(words, (word) => textIds.get(word) ?? textIds.set(word, textIds.size).size - 1),
    readings,
    originalRows: Int32Array.from(rowDeltas, (delta) => (row += delta)),
    lineStarts: new Map(
      lineStarts.map(([wordIndex, number, label], index) => [
        wordIndex,
        { number, label, isRepeated: isLabelRepeated(index) },
      ]),
    ),
    hasSectionLabels: lineStarts.some((_, index) => isLabelRepeated(index)),
    anchors: new AnchorIndex(id, sourceWords, data.contextWordCount),
    searchWords: createTextSearch(words),
  };
});

// Ties between readings go to the witness with the first id, whatever the order of the columns.
const WITNESSES_BY_ID = WITNESS_INDICES.toSorted((a, b) => (witnesses[a].id < witnesses[b].id ? -1 : 1));

const getCellIndex = (row, witness) => row * WITNESS_COUNT + witness;

const originalTable = { rowCount: data.rowCount, wordIndices: new Int32Array(data.rowCount * WITNESS_COUNT).fill(-1) };
witnesses.forEach(({ originalRows }, witness) => {
  originalRows.forEach((row, wordIndex) => {
    originalTable.wordIndices[getCellIndex(row, witness)] = wordIndex;
  });
});

// The state of the view. `row` and `witness` are the selected cell.
const view = {
  baseIndex: data.baseIndex ?? (WITNESS_COUNT === 2 ? 0 : null), // Two witnesses have no majority.
  showSpelling: data.showSpelling,
  hiddenWitnesses: new Set(),
  row: 0,
  witness: 0,
  unit: null, // The selected variation unit, or the selected row alone.
};

// The table with the editor's decisions applied. `rebuildTable` and `findUnits` fill it.
const table = {
  rowCount: 0,
  rowIds: [],
  wordIndices: null, // For each cell, an index into its witness's words, or -1.
  wordRows: [], // For each witness, the row of each word.
  movesKey: null, // The base and the moves that the rows were arranged with, as a string.
  conflicts: [], // The keys of the words that were moved into an occupied cell.
  wordOrders: [], // For each witness, the result of `analyzeWordOrder`.
  undecidedReadings: null, // `readings` before the editor's marks of spellings and variants.
  readings: null, // For each cell, a reading id, NO_WORD or LACUNA.
  unanimousFlags: null, // For each row, 1 if all witnesses have a word with the same text and reading.
  linkedRanges: [], // The rows of transposed words and of words written as one.
  excludedFlags: null, // For each cell, 1 in a lacuna or a long omission.
  units: [], // The variation units { kind, start, end }, in the order of the table of readings.
  lemmaWitnesses: null, // For each row, the witness whose reading the editor has chosen, or -1.
  states: null, // For each cell, a CellState.
};

const getWordIndex = (row, witness) => table.wordIndices[getCellIndex(row, witness)] ?? -1;
const getCellText = (row, witness) => witnesses[witness].words[getWordIndex(row, witness)] ?? "";
const getReading = (row, witness) => table.readings[getCellIndex(row, witness)];
const getCellState = (row, witness) => table.states[getCellIndex(row, witness)];
const isJoinedCell = (row, witness) => getWordIndex(row, witness) < 0 && getReading(row, witness) >= 0;

function getDisplayedState(row, witness) {
  const state = getCellState(row, witness);
  return state === CellState.SPELLING && !view.showSpelling ? CellState.SAME : state;
}

const isRowInRange = (row, { start, end }) => start <= row && row < end;
const listRows = ({ start, end }) => Array.from({ length: end - start }, (_, offset) => start + offset);
const isMovedCell = (row, witness) => table.wordOrders[witness].movedFlags[getWordIndex(row, witness)] === 1;

/** Return the id of a cell's exact text, or NO_WORD. */
function getTextId(row, witness) {
  const wordIndex = table.wordIndices[getCellIndex(row, witness)];
  return wordIndex < 0 ? NO_WORD : witnesses[witness].textIds[wordIndex];
}

/** Return the witness that supplies the lemma of `row`: the chosen one, or the base, or null. */
const getLemmaWitness = (row) => (table.lemmaWitnesses[row] >= 0 ? table.lemmaWitnesses[row] : view.baseIndex);

/** Return the index of the word of `witness` in `row`, or else of the nearest word above it, or -1. */
function findPrecedingWord(row, witness) {
  while (row > 0 && getWordIndex(row, witness) < 0) row--;
  return getWordIndex(row, witness);
}

/** Return the indices of the words that `witness` has in a range of rows, in its own order. */
const listWordIndices = (range, witness) =>
  listRows(range)
    .map((row) => getWordIndex(row, witness))
    .filter((index) => index >= 0)
    .sort((a, b) => a - b);

/** Return the words of `witness` in a range of rows, with an ellipsis where it has other words between them. */
const getRangeText = (range, witness) =>
  listWordIndices(range, witness)
    .map(
      (wordIndex, rank, indices) =>
        (wordIndex > indices[rank - 1] + 1 ? "… " : "") + witnesses[witness].words[wordIndex],
    )
    .join(" ");

/** Return the line { number, label } that contains a word, or undefined. */
function findLine(witness, wordIndex) {
  const { lineStarts } = witnesses[witness];
  while (wordIndex >= 0 && !lineStarts.has(wordIndex)) wordIndex--;
  return lineStarts.get(wordIndex);
}

const formatLineLabel = (witness, { number, label }) => stripSiglum(witnesses[witness].id, label) || String(number);

/** Return the citation of the words from `firstIndex` to `lastIndex`, such as "lines 3–5", or "". */
function formatCitation(witness, firstIndex, lastIndex = firstIndex) {
  const lines = [firstIndex, lastIndex].map((wordIndex) => findLine(witness, wordIndex));
  if (!lines[0]) return "";
  const [first, last] = lines.map((line) => formatLineLabel(witness, line));
  const [unit, citation] = first === last ? ["line", first] : ["lines", `${first}–${last}`];
  return witnesses[witness].hasSectionLabels ? citation : `${unit} ${citation}`;
}

/** Return the titles of the witnesses in `group`, in the order of the columns. */
function formatSigla(group) {
  const titles = group.toSorted((a, b) => a - b).map((witness) => witnesses[witness].title);
  return titles.join(titles.some((title) => title.includes(" ")) ? "; " : " ");
}

/** Group `candidates` by `getKey`: first the group with the lemma of `row`, then the base's, then by size. */
function groupWitnesses(candidates, getKey, row) {
  const compareBy = (witness, a, b) => b.includes(witness) - a.includes(witness);
  return [...Map.groupBy(candidates, getKey).values()].sort(
    (a, b) => compareBy(getLemmaWitness(row), a, b) || compareBy(view.baseIndex, a, b) || b.length - a.length,
  );
}
