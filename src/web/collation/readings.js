// The reading of each cell: as generated, adjusted for later moves, and as the editor has marked it.

// The table that the page was generated with. The embedded readings and links refer to its rows.
const generatedTable = arrangeRows(selectMoves(decisionStore.embeddedDecisions));
const generatedRowsById = new Map(generatedTable.rowIds.map((rowId, row) => [rowId, row]));
const emptyCellReadings = new Int32Array(generatedTable.rowCount * WITNESS_COUNT).fill(NO_WORD);
let maxGeneratedReading = 0;
data.witnesses.forEach(({ readings, joinedCells, lacunaRanges }, witness) => {
  for (const reading of readings) maxGeneratedReading = Math.max(maxGeneratedReading, reading);
  for (const [start, end] of lacunaRanges) {
    for (let row = start; row < end; row++) emptyCellReadings[getCellIndex(row, witness)] = LACUNA;
  }
  for (const [row, reading] of joinedCells) {
    emptyCellReadings[getCellIndex(row, witness)] = reading;
    maxGeneratedReading = Math.max(maxGeneratedReading, reading);
  }
});
let nextReading;
// For the key of each word that is marked as a spelling or a variant, whether the mark is unsaved.
let markedWords = new Map();

/** Return `text` in lower case without punctuation, as `extract_letters` in collation/decisions.py does. */
const extractLetters = (text) =>
  text
    .toLowerCase()
    .normalize("NFC")
    .replace(/[^\p{L}\p{N}\p{M}]/gu, "") || text;
const getRowCells = (cells, row) => cells.subarray(getCellIndex(row, 0), getCellIndex(row + 1, 0));

/** Fill `table` from the aligner's table and the current decisions. */
function rebuildTable() {
  const moves = selectMoves(decisionStore.decisions);
  const movesKey = JSON.stringify([view.baseIndex, ...moves]);
  if (movesKey !== table.movesKey) {
    Object.assign(table, arrangeRows(moves), { movesKey });
    table.wordOrders = table.wordRows.map(analyzeWordOrder);
    assignReadings();
    if (table.wordOrders[view.baseIndex]?.passages.length) sortRowsByBase();
  }
  nextReading = maxGeneratedReading + 1;
  table.readings = table.undecidedReadings.slice();
  const marks = listDecisions("reading");
  markedWords = new Map(marks.map(({ subject, keys }) => [keys[0], decisionStore.unsavedSubjects.has(subject)]));
  for (const [row, decisions] of Map.groupBy(marks, ({ start }) => start)) {
    getRowCells(table.readings, row).set(decideReadings(row, decisions));
  }
  table.unanimousFlags = findUnanimousRows();
}

/** Flag the rows without any difference. They are the majority, and the later passes skip them. */
function findUnanimousRows() {
  const { rowCount, readings, wordIndices } = table;
  const flags = new Uint8Array(rowCount).fill(1);
  witnesses.forEach(({ textIds: wordTextIds }, witness) => {
    const firstTextIds = witnesses[0].textIds;
    for (let row = 0, firstCell = 0; row < rowCount; row++, firstCell += WITNESS_COUNT) {
      const cell = firstCell + witness;
      flags[row] &&=
        wordIndices[cell] >= 0 &&
        readings[cell] >= 0 &&
        readings[cell] === readings[firstCell] &&
        wordTextIds[wordIndices[cell]] === firstTextIds[wordIndices[firstCell]];
    }
  });
  return flags;
}

/** Fill `table.undecidedReadings` and `table.linkedRanges` from those of `generatedTable`. */
function assignReadings() {
  const readings = new Int32Array(table.rowCount * WITNESS_COUNT);
  const intactRows = new Int32Array(generatedTable.rowCount).fill(-1); // By generated row, unless a word has left it.
  let sourceRow = 0;
  for (let row = 0; row < table.rowCount; row++) {
    const generatedRow = generatedRowsById.get(table.rowIds[row]);
    sourceRow = generatedRow ?? sourceRow;
    const changedWitnesses = [];
    let hasLostWord = false;
    for (let witness = 0; witness < WITNESS_COUNT; witness++) {
      const wordIndex = table.wordIndices[getCellIndex(row, witness)];
      const sourceCell = getCellIndex(sourceRow, witness);
      const reading = wordIndex >= 0 ? witnesses[witness].readings[wordIndex] : NO_WORD;
      // A new row inherits the lacunae of the row above it, but not the joined readings.
      const isInherited =
        reading === NO_WORD && (generatedRow !== undefined || emptyCellReadings[sourceCell] === LACUNA);
      readings[getCellIndex(row, witness)] = isInherited ? emptyCellReadings[sourceCell] : reading;
      if (generatedRow === undefined || generatedTable.wordIndices[sourceCell] !== wordIndex) {
        changedWitnesses.push(witness);
        hasLostWord ||= generatedTable.wordIndices[sourceCell] >= 0;
      }
    }
    if (changedWitnesses.length) adoptReadings(row, changedWitnesses, getRowCells(readings, row));
    if (generatedRow !== undefined && !hasLostWord) intactRows[generatedRow] = row;
  }
  table.undecidedReadings = readings;
  table.linkedRanges = data.linkedRows
    .filter(([first, last]) => intactRows[first] >= 0 && intactRows[last] >= 0)
    .map(([first, last]) => ({ start: intactRows[first], end: intactRows[last] + 1 }));
}

/** Put the rows in the base's order, as `sort_rows_by_base` in collation/apparatus/variation_units.py does. */
function sortRowsByBase() {
  const sortKeys = new Int32Array(table.rowCount).fill(-1);
  table.wordOrders[view.baseIndex].sortedRows.forEach((row, wordIndex) => (sortKeys[row] = wordIndex));
  // A row in which the base has no word stays after the last row in which it has one.
  for (let row = 1; row < table.rowCount; row++) if (sortKeys[row] < 0) sortKeys[row] = sortKeys[row - 1];
  const rowOrder = sortIndices(sortKeys);
  const newRows = sortIndices(rowOrder);
  for (const name of ["wordIndices", "undecidedReadings"]) {
    const cells = table[name].slice();
    rowOrder.forEach((oldRow, row) => table[name].set(getRowCells(cells, oldRow), getCellIndex(row, 0)));
  }
  table.rowIds = Array.from(rowOrder, (oldRow) => table.rowIds[oldRow]);
  table.wordRows = table.wordRows.map((rows) => rows.map((row) => newRows[row]));
  table.wordOrders = table.wordRows.map(analyzeWordOrder);
  table.linkedRanges = table.linkedRanges
    .filter(({ start, end }) => newRows[end - 1] - newRows[start] === end - 1 - start)
    .map(({ start, end }) => ({ start: newRows[start], end: newRows[end - 1] + 1 }));
}

/** Give each word that has moved into `row` the reading of a word there with the same folded spelling. */
function adoptReadings(row, changedWitnesses, cells) {
  const foldedWords = WITNESS_INDICES.map((witness) => foldText(getCellText(row, witness)));
  for (const witness of changedWitnesses.filter((changed) => foldedWords[changed])) {
    const match = foldedWords.findIndex((word, other) => other !== witness && word === foldedWords[witness]);
    if (match >= 0) cells[witness] = cells[match];
  }
}

/** Return the witnesses with the letters of `witness` in `row`, or with its text if `other` has those letters. */
function findSameSpelling(row, witness, other) {
  const texts = WITNESS_INDICES.map((column) => getCellText(row, column));
  const letters = texts.map(extractLetters);
  const keys = letters[witness] === letters[other] ? texts : letters;
  return WITNESS_INDICES.filter((column) => keys[column] === keys[witness]);
}

/** Return the readings of `row` after `decisions`, as `apply_reading_decisions` in collation/decisions.py does. */
function decideReadings(row, decisions) {
  const cells = getRowCells(table.undecidedReadings, row).slice();
  const assignReading = (group, reading) => group.forEach((witness) => (cells[witness] = reading));
  const marks = decisions.map(({ value, keys }) => [value === "spelling", ...keys.flatMap(parseWordKey)]);
  marks.sort((a, b) => a[0] - b[0] || a[1] - b[1] || a[3] - b[3]);
  for (const [isSpelling, witness, , other, otherIndex] of marks) {
    if (getWordIndex(row, other) !== otherIndex) continue;
    const [reading, otherReading] = [witness, other].map((column) => Math.max(cells[column], NO_WORD));
    if (isSpelling && otherIndex < 0) assignReading([other], reading);
    else if (isSpelling && reading >= 0)
      assignReading(
        WITNESS_INDICES.filter((column) => cells[column] === reading),
        otherReading,
      );
    else if (isSpelling) assignReading(findSameSpelling(row, witness, other), otherReading);
    else if (otherIndex < 0 && otherReading >= 0) assignReading([other], NO_WORD);
    else if (reading === otherReading) assignReading(findSameSpelling(row, witness, other), nextReading++);
  }
  return cells;
}

/** Return the value of `preferred` among `values`, or else the most frequent. LACUNA does not count. */
function findReferenceValue(values, preferred) {
  if (preferred !== null && values[preferred] !== LACUNA) return values[preferred];
  const counts = new Map();
  for (const witness of WITNESSES_BY_ID) {
    const value = values[witness];
    if (value === LACUNA) continue;
    const count = (counts.get(value) ?? 0) + 1;
    if (2 * count > WITNESS_COUNT) return value;
    counts.set(value, count);
  }
  return [...counts].reduce((best, entry) => (entry[1] > best[1] ? entry : best), [undefined, 0])[0];
}

/** Compare each cell with the lemma or the majority, as collation/cell_states.py does. A long omission has no vote. */
function classifyCells() {
  const states = new Uint8Array(table.rowCount * WITNESS_COUNT);
  const [votes, spellings] = [new Int32Array(WITNESS_COUNT), new Int32Array(WITNESS_COUNT)];
  for (let row = 0; row < table.rowCount; row++) {
    if (table.unanimousFlags[row]) continue; // CellState.SAME is 0.
    const readings = getRowCells(table.readings, row);
    for (let witness = 0; witness < WITNESS_COUNT; witness++) votes[witness] = getComparedReading(row, witness);
    const referenceReading = findReferenceValue(votes, getLemmaWitness(row));
    for (let witness = 0; witness < WITNESS_COUNT; witness++) {
      spellings[witness] = readings[witness] === referenceReading ? getTextId(row, witness) : LACUNA;
    }
    const referenceSpelling = findReferenceValue(spellings, getLemmaWitness(row));
    for (let witness = 0; witness < WITNESS_COUNT; witness++) {
      const reading = readings[witness];
      let state = reading === NO_WORD ? CellState.OMITTED : CellState.VARIANT;
      if (reading === LACUNA) state = CellState.LACUNA;
      if (reading === referenceReading)
        state = spellings[witness] === referenceSpelling ? CellState.SAME : CellState.SPELLING;
      states[getCellIndex(row, witness)] = state;
    }
  }
  table.states = states;
}
