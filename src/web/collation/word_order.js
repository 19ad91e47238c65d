// Transpositions and moved passages in the rows of one witness's words, as in collation/word_order.py.

/** Flag the words outside a longest ascending subsequence, breaking ties as kernels/chains.py does. */
function findMovedWords(rows) {
  const movedFlags = new Uint8Array(rows.length);
  let sortedCount = 1;
  while (sortedCount < rows.length && rows[sortedCount - 1] < rows[sortedCount]) sortedCount++;
  if (sortedCount >= rows.length) return movedFlags;
  // A Fenwick tree of the longest chain that ends before each row. Word k is node k + 1.
  const tree = new Int32Array(rows.reduce((a, b) => Math.max(a, b)) + 2);
  const [predecessors, lengths] = [new Int32Array(rows.length + 1), new Int32Array(rows.length + 1)];
  let bestNode = 0;
  for (let node = 1; node <= rows.length; node++) {
    for (let index = rows[node - 1]; index > 0; index -= index & -index) {
      if (lengths[tree[index]] > lengths[predecessors[node]]) predecessors[node] = tree[index];
    }
    lengths[node] = lengths[predecessors[node]] + 1;
    if (lengths[node] > lengths[bestNode]) bestNode = node;
    for (let index = rows[node - 1] + 1; index < tree.length; index += index & -index) {
      if (lengths[node] > lengths[tree[index]]) tree[index] = node;
    }
  }
  movedFlags.fill(1);
  for (let node = bestNode; node; node = predecessors[node]) movedFlags[node - 1] = 0;
  return movedFlags;
}

const sortIndices = (keys) => Int32Array.from(keys.keys()).sort((a, b) => keys[a] - keys[b] || a - b);

/** Return [first, last] for each short run of words that are out of order only among themselves. */
function findPermutedRuns(rows) {
  const runs = [];
  let wordIndices, ranks;
  for (let descent = 0; descent + 1 < rows.length; descent++) {
    if (rows[descent] < rows[descent + 1]) continue;
    wordIndices ??= sortIndices(rows);
    ranks ??= sortIndices(wordIndices);
    let [first, last] = [descent, descent + 1];
    while (last - first < data.maxTranspositionWords) {
      const runRanks = ranks.subarray(first, last + 1);
      const enclosedWords = wordIndices.subarray(Math.min(...runRanks), Math.max(...runRanks) + 1);
      if (enclosedWords.length > data.maxTranspositionWords) break;
      if (enclosedWords.length === runRanks.length) {
        while (first <= runs.at(-1)?.[1]) {
          const [overlappedFirst, overlappedLast] = runs.pop();
          [first, last] = [Math.min(first, overlappedFirst), Math.max(last, overlappedLast)];
        }
        runs.push([first, last]);
        break;
      }
      [first, last] = [Math.min(...enclosedWords), Math.max(...enclosedWords)];
    }
  }
  return runs;
}

/**
 * Analyze `rows`, the row of each word of a witness.
 *
 * `permutedRanges` are the rows of transpositions. `jumpRows` are the rows whose word does not follow,
 * in the witness, the word above it. `passages` are the moved ones, with their first and last word.
 */
function analyzeWordOrder(rows) {
  const runs = findPermutedRuns(rows);
  const sortedRows = rows.slice();
  for (const [first, last] of runs) sortedRows.subarray(first, last + 1).sort();
  const movedFlags = findMovedWords(sortedRows);
  const jumpRows = new Set();
  const passages = [];
  const wordIndices = movedFlags.includes(1) ? sortIndices(sortedRows) : [];
  wordIndices.forEach((wordIndex, rank) => {
    const row = sortedRows[wordIndex];
    const isJump = rank > 0 && wordIndices[rank - 1] !== wordIndex - 1;
    if (isJump) jumpRows.add(row);
    if (!movedFlags[wordIndex]) return;
    if (isJump || !passages.length) passages.push({ start: row, firstWord: wordIndex });
    Object.assign(passages.at(-1), { end: row + 1, lastWord: wordIndex });
  });
  const permutedRanges = runs.map(([first, last]) => ({ start: sortedRows[first], end: sortedRows[last] + 1 }));
  return { sortedRows, permutedRanges, movedFlags, jumpRows, passages };
}
