// The editor's moves, which must have the same effect as in collation/corrections.py.
//
// A word's target is "join KEY", the row that the aligner gave the word KEY, or "apart KEY", that
// word's extra row. A row's id is its index in `originalTable`, or the target of an extra row.

const isExtraRow = (rowId) => typeof rowId === "string";
const selectMoves = (decisions) => new Map([...decisions].filter(([subject]) => getTopic(subject) === "move"));

function getOriginalRow(wordKey) {
  const [witness, wordIndex] = parseWordKey(wordKey);
  return witnesses[witness].originalRows[wordIndex];
}

/**
 * Resolve `moves`, a map from word key to target.
 *
 * `incomingWords` maps a row id to a map from witness to the index of the word that moves there.
 * `conflicts` lists the words whose target cell was taken; each gets a further extra row.
 */
function resolveMoves(moves) {
  const incomingWords = new Map();
  const conflicts = [];
  const assignWord = (wordKey, rowId) => {
    const [witness, wordIndex] = parseWordKey(wordKey);
    if (!incomingWords.has(rowId)) incomingWords.set(rowId, new Map());
    if (incomingWords.get(rowId).has(witness)) {
      conflicts.push(wordKey);
      assignWord(wordKey, `apart ${conflicts.length} ${wordKey}`);
    } else {
      incomingWords.get(rowId).set(witness, wordIndex);
    }
  };
  for (const [wordKey, target] of moves) {
    assignWord(wordKey, getTargetKind(target) === "join" ? getOriginalRow(target) : target);
  }
  // A word whose cell is taken by a moved word goes to its extra row.
  for (const [row, words] of [...incomingWords].filter(([rowId]) => !isExtraRow(rowId))) {
    for (const witness of words.keys()) {
      const displacedIndex = originalTable.wordIndices[getCellIndex(row, witness)];
      const displacedKey = formatWordKey(witness, displacedIndex);
      if (displacedIndex >= 0 && !moves.has(displacedKey)) assignWord(displacedKey, `apart ${displacedKey}`);
    }
  }
  return { incomingWords, conflicts };
}

/** Map the index of an original row to the ids of the extra rows that directly precede it. */
function positionExtraRows(incomingWords) {
  const extraRowIds = [...incomingWords.keys()].filter(isExtraRow).sort((a, b) => {
    const [[witnessA, indexA], [witnessB, indexB]] = [a, b].map(parseWordKey);
    return WITNESSES_BY_ID.indexOf(witnessA) - WITNESSES_BY_ID.indexOf(witnessB) || indexA - indexB;
  });
  // An extra row comes after its word's original row, unless a later word has moved there.
  return Map.groupBy(extraRowIds, (rowId) => {
    const [witness, wordIndex] = parseWordKey(rowId);
    const row = getOriginalRow(rowId);
    return (incomingWords.get(row)?.get(witness) ?? -1) > wordIndex ? row : row + 1;
  });
}

/** Return { rowCount, rowIds, wordIndices, wordRows, conflicts } for the aligner's table after `moves`. */
function arrangeRows(moves) {
  const { incomingWords, conflicts } = resolveMoves(moves);
  const extraRowsBefore = positionExtraRows(incomingWords);
  const leavingWitnesses = new Map(); // By original row.
  for (const words of incomingWords.values()) {
    for (const [witness, wordIndex] of words) {
      const row = witnesses[witness].originalRows[wordIndex];
      leavingWitnesses.set(row, [...(leavingWitnesses.get(row) ?? []), witness]);
    }
  }
  const rowIds = [];
  const wordIndices = new Int32Array((originalTable.rowCount + incomingWords.size) * WITNESS_COUNT).fill(-1);
  const wordRows = witnesses.map(({ words }) => new Int32Array(words.length));
  const appendRow = (rowId) => {
    const row = rowIds.length;
    const start = getCellIndex(row, 0);
    if (!isExtraRow(rowId)) {
      for (let witness = 0; witness < WITNESS_COUNT; witness++) {
        wordIndices[start + witness] = originalTable.wordIndices[getCellIndex(rowId, witness)];
      }
    }
    for (const witness of leavingWitnesses.get(rowId) ?? []) wordIndices[start + witness] = -1;
    for (const [witness, wordIndex] of incomingWords.get(rowId) ?? []) wordIndices[start + witness] = wordIndex;
    let hasWord = false;
    for (let witness = 0; witness < WITNESS_COUNT; witness++) {
      if (wordIndices[start + witness] < 0) continue;
      wordRows[witness][wordIndices[start + witness]] = row;
      hasWord = true;
    }
    if (hasWord) rowIds.push(rowId);
  };
  for (let row = 0; row <= originalTable.rowCount; row++) {
    extraRowsBefore.get(row)?.forEach(appendRow);
    if (row < originalTable.rowCount) appendRow(row);
  }
  return { rowCount: rowIds.length, rowIds, wordIndices, wordRows, conflicts };
}

/** Return the target that moves a word to `row` of `table`, or null if that is its original row. */
function getMoveTarget(wordKey, row) {
  const rowId = table.rowIds[row];
  if (isExtraRow(rowId)) return `apart ${formatWordKey(...parseWordKey(rowId))}`;
  if (rowId === getOriginalRow(wordKey)) return null;
  const originalWordKeys = WITNESSES_BY_ID.flatMap((witness) => {
    const wordIndex = originalTable.wordIndices[getCellIndex(rowId, witness)];
    return wordIndex >= 0 ? [formatWordKey(witness, wordIndex)] : [];
  });
  // Prefer to identify the row by a word that stays in it.
  const isStaying = (key) => !decisionStore.decisions.has(key) && parseWordKey(key)[0] !== parseWordKey(wordKey)[0];
  return `join ${originalWordKeys.find(isStaying) ?? originalWordKeys[0]}`;
}

/** Return why a word cannot get `target`, which is null to revert its move; or "" if it can. */
function validateMove(wordKey, target) {
  const moves = selectMoves(decisionStore.decisions);
  if (target === null) moves.delete(wordKey);
  else moves.set(wordKey, target);
  const { incomingWords, conflicts } = resolveMoves(moves);
  const [witness] = parseWordKey(wordKey);
  const isOriginalCellTaken = target === null && incomingWords.get(getOriginalRow(wordKey))?.has(witness);
  if (conflicts.length <= table.conflicts.length && !isOriginalCellTaken) return "";
  return `You have moved another word of ${witnesses[witness].title} into that row. Move that one first.`;
}
