// Division of the rows into segments, as in collation/apparatus/segments.py.

const RowKind = { AGREEMENT: 0, SPELLING: 1, VARIANT: 2 };

const isExcluded = (row, witness) => table.excludedFlags[getCellIndex(row, witness)] === 1;
const getComparedReading = (row, witness) => (isExcluded(row, witness) ? LACUNA : getReading(row, witness));
const listPermutedRanges = () => table.wordOrders.flatMap(({ permutedRanges }) => permutedRanges);

/** Return whether the witnesses that are not excluded differ in `getValue(row, witness)`. */
function hasDifference(row, getValue) {
  let firstValue;
  for (let witness = 0; witness < WITNESS_COUNT; witness++) {
    if (isExcluded(row, witness)) continue;
    const value = getValue(row, witness);
    firstValue ??= value;
    if (value !== firstValue) return true;
  }
  return false;
}

/** Label each witness with the first witness that has the same `getValue(row, witness)`. */
function partitionRow(row, getValue) {
  const labels = new Map();
  return WITNESS_INDICES.map((witness) => {
    const value = getValue(row, witness);
    return labels.get(value) ?? labels.set(value, witness).get(value);
  });
}

/** Return whether the witnesses that agree in the partition `fine` also agree in `coarse`. */
const isRefinement = (fine, coarse) => fine.every((label, witness) => coarse[label] === coarse[witness]);
const isSamePartition = (a, b) => a.every((label, witness) => label === b[witness]);

function hasSameExclusions(rowA, rowB) {
  for (let witness = 0; witness < WITNESS_COUNT; witness++) {
    if (isExcluded(rowA, witness) !== isExcluded(rowB, witness)) return false;
  }
  return true;
}

function classifyRows(includeSpelling) {
  const rowKinds = new Uint8Array(table.rowCount);
  for (let row = 0; row < table.rowCount; row++) {
    if (table.unanimousFlags[row]) continue;
    if (hasDifference(row, getReading)) rowKinds[row] = RowKind.VARIANT;
    else if (includeSpelling && hasDifference(row, getTextId)) rowKinds[row] = RowKind.SPELLING;
  }
  for (const { start, end } of listPermutedRanges()) rowKinds.fill(RowKind.VARIANT, start, end);
  return rowKinds;
}

/** Return the ranges from a variant row to the next row with a word, where that continues the variant. */
function findContinuedVariants(rowKinds) {
  const countWords = (row) => getRowCells(table.readings, row).reduce((sum, reading) => sum + (reading >= 0), 0);
  const isMinority = (row) =>
    2 * countWords(row) < getRowCells(table.excludedFlags, row).reduce((sum, flag) => sum + !flag, 0);
  const ranges = [];
  for (let upper = 0; upper < table.rowCount; upper++) {
    if (rowKinds[upper] !== RowKind.VARIANT || !countWords(upper)) continue;
    let lower = upper + 1;
    while (lower < table.rowCount && !countWords(lower)) lower++;
    if (rowKinds[lower] !== RowKind.VARIANT || !hasSameExclusions(upper, lower)) continue;
    const [upperLabels, lowerLabels] = [upper, lower].map((row) => partitionRow(row, getComparedReading));
    const isContinued =
      isSamePartition(upperLabels, lowerLabels) ||
      (isMinority(upper) && isRefinement(lowerLabels, upperLabels)) ||
      (isMinority(lower) && isRefinement(upperLabels, lowerLabels));
    if (isContinued) ranges.push({ start: upper, end: lower + 1 });
  }
  return ranges;
}

/** Return the segments { start, end, rowKind } in which the witnesses differ. */
function findDifferingSegments(includeSpelling) {
  const rowKinds = classifyRows(includeSpelling);
  const isVariant = (row) => rowKinds[row] === RowKind.VARIANT;
  const boundaryFlags = new Uint8Array(table.rowCount + 1).fill(1);
  for (let row = 1; row < table.rowCount; row++) {
    if (rowKinds[row] !== rowKinds[row - 1] || !hasSameExclusions(row - 1, row)) continue;
    const getValue = isVariant(row) ? getComparedReading : getTextId;
    const isUniform = rowKinds[row] === RowKind.AGREEMENT;
    if (isUniform || isSamePartition(partitionRow(row - 1, getValue), partitionRow(row, getValue)))
      boundaryFlags[row] = 0;
  }
  const joinRows = (ranges) => ranges.forEach(({ start, end }) => boundaryFlags.fill(0, start + 1, end));
  const linkedRanges = [...table.linkedRanges, ...listDecisions("merge")];
  for (const { start, end } of linkedRanges.filter((range) => listRows(range).some(isVariant))) {
    boundaryFlags[start] |= !isVariant(start);
    boundaryFlags[end] |= !isVariant(end - 1);
  }
  joinRows(findContinuedVariants(rowKinds));
  for (const { start } of listDecisions("lemma")) if (!isVariant(start)) boundaryFlags.fill(1, start, start + 2);
  joinRows(linkedRanges);
  for (const { jumpRows } of table.wordOrders) for (const row of jumpRows) boundaryFlags[row] = 1;
  for (const { start } of listDecisions("split")) boundaryFlags[start] = 1;
  joinRows(listPermutedRanges());
  const segments = [];
  for (let start = 0, rowKind = 0, row = 0; row < table.rowCount; row++) {
    rowKind = Math.max(rowKind, rowKinds[row]);
    if (!boundaryFlags[row + 1]) continue;
    if (rowKind !== RowKind.AGREEMENT) segments.push({ start, end: row + 1, rowKind });
    [start, rowKind] = [row + 1, RowKind.AGREEMENT];
  }
  return segments;
}

/** Return the reading ids of `witness` in a range of rows, in the witness's own order. */
function listReadings({ start, end }, witness) {
  const cells = [];
  for (let row = start, wordIndex = -1; row < end; row++) {
    // A joined cell is sorted with the word above it.
    if (getWordIndex(row, witness) >= 0) wordIndex = getWordIndex(row, witness);
    if (getComparedReading(row, witness) >= 0) cells.push([wordIndex, getReading(row, witness)]);
  }
  return cells.sort((a, b) => a[0] - b[0]).map(([, reading]) => reading);
}

function isCitedIn({ start, end }, witness) {
  for (let row = start; row < end; row++) if (!isExcluded(row, witness)) return true;
  return false;
}

/** Return the readings of a range of rows. Each is a list of spellings, and each spelling a list of witnesses. */
function collectReadings(range) {
  const citedWitnesses = WITNESSES_BY_ID.filter((witness) => isCitedIn(range, witness));
  const texts = new Map(citedWitnesses.map((witness) => [witness, getRangeText(range, witness)]));
  const keysByText = new Map();
  for (const [witness, text] of texts)
    if (!keysByText.has(text)) keysByText.set(text, listReadings(range, witness).join());
  return groupWitnesses(citedWitnesses, (witness) => keysByText.get(texts.get(witness)), range.start).map((group) =>
    groupWitnesses(group, (witness) => texts.get(witness), range.start),
  );
}
