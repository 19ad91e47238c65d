// The variation units, as `find_places` in collation/apparatus/variation_units.py finds them.
//
// A unit is { kind, start, end }. A long omission and a moved passage also have their `witnesses`.

const isPassage = (unit) => "witnesses" in unit;

/** Flag the rows where the base has a word, or else at least half of the extant witnesses. */
function findReferenceRows() {
  const referenceFlags = table.unanimousFlags.slice();
  for (let row = 0; row < table.rowCount; row++) {
    if (referenceFlags[row]) continue;
    let wordCount = 0;
    let extantCount = 0;
    for (let witness = 0; witness < WITNESS_COUNT; witness++) {
      wordCount += getReading(row, witness) >= 0;
      extantCount += getReading(row, witness) !== LACUNA;
    }
    const baseReading = view.baseIndex === null ? LACUNA : getReading(row, view.baseIndex);
    referenceFlags[row] = baseReading === LACUNA ? wordCount > 0 && 2 * wordCount >= extantCount : baseReading >= 0;
  }
  return referenceFlags;
}

function findLongOmissions(witness, referenceFlags) {
  const omissions = [];
  let [start, end, wordCount] = [0, 0, 0];
  for (let row = 0; row <= table.rowCount; row++) {
    const reading = row < table.rowCount ? getReading(row, witness) : 0;
    if (reading === NO_WORD) {
      // Other witnesses' additions neither count towards an omission nor interrupt it.
      if (!referenceFlags[row]) continue;
      if (!wordCount++) start = row;
      end = row + 1;
    } else if (wordCount && (reading >= 0 || referenceFlags[row])) {
      if (wordCount >= data.minLongOmissionWords) omissions.push({ start, end });
      wordCount = 0;
    }
  }
  return omissions;
}

/** Return the long omissions and the moved passages. */
function findPassages() {
  const referenceFlags = findReferenceRows();
  const merges = listDecisions("merge");
  const passages = new Map();
  const addPassage = (kind, { start, end }, witness) => {
    const key = `${kind} ${start} ${end}`;
    if (!passages.has(key)) passages.set(key, { kind, start, end, witnesses: [] });
    passages.get(key).witnesses.push(witness);
  };
  for (const witness of WITNESS_INDICES) {
    for (const range of findLongOmissions(witness, referenceFlags)) {
      if (!merges.some(({ start, end }) => start <= range.start && range.end <= end))
        addPassage("omission", range, witness);
    }
    for (const range of table.wordOrders[witness].passages) addPassage("moved", range, witness);
  }
  return [...passages.values()];
}

/** Return `spelling`, `transposition` or `variant`; or undefined if the witnesses have one text in `segment`. */
function classifySegment(segment) {
  if (segment.rowKind === RowKind.SPELLING) return "spelling";
  if (segment.end - segment.start === 1 && !WITNESS_INDICES.some((witness) => isJoinedCell(segment.start, witness)))
    return "variant";
  const readings = collectReadings(segment);
  if (readings.length < 2) return view.showSpelling && readings[0]?.length > 1 ? "spelling" : undefined;
  const wordSets = new Set(readings.map(([[witness]]) => listReadings(segment, witness).sort().join()));
  return wordSets.size === 1 ? "transposition" : "variant";
}

/** Fill `table.excludedFlags`, `table.units` and `table.lemmaWitnesses`. */
function findUnits() {
  const passages = findPassages();
  table.excludedFlags = new Uint8Array(table.readings.length);
  for (let cell = -1; (cell = table.readings.indexOf(LACUNA, cell + 1)) >= 0; ) table.excludedFlags[cell] = 1;
  for (const { start, end, witnesses: group } of passages.filter(({ kind }) => kind === "omission")) {
    for (const witness of group)
      for (let row = start; row < end; row++) table.excludedFlags[getCellIndex(row, witness)] = 1;
  }
  table.lemmaWitnesses = new Int32Array(table.rowCount).fill(-1);
  const segments = findDifferingSegments(view.showSpelling).map((segment) => ({
    ...segment,
    kind: classifySegment(segment),
  }));
  table.units = [...passages, ...segments.filter(({ kind }) => kind)].sort(
    (a, b) => a.start - b.start || b.end - a.end || a.kind.localeCompare(b.kind),
  );
  // If a unit has several lemmas, the first is applied last.
  for (const { start: row, value } of listDecisions("lemma").sort((a, b) => b.start - a.start || b.value - a.value)) {
    const segment = findSegment(row);
    if (isCitedIn(segment, Number(value))) table.lemmaWitnesses.fill(Number(value), segment.start, segment.end);
  }
}

/** Return the unit other than a passage that contains `row`, or else that row alone, without a kind. */
function findSegment(row) {
  let [low, high] = [0, table.units.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (table.units[middle].start <= row) low = middle + 1;
    else high = middle;
  }
  while (low > 0 && isPassage(table.units[low - 1])) low--;
  const unit = table.units[low - 1];
  return unit && row < unit.end ? unit : { start: row, end: row + 1 };
}

const findPassage = (kind, row, witness) =>
  table.units.find((unit) => unit.kind === kind && isRowInRange(row, unit) && unit.witnesses.includes(witness));

/** Return the unit of a cell: the long omission that it is part of, or else the segment of its row. */
const findUnit = (row, witness) =>
  (isExcluded(row, witness) && findPassage("omission", row, witness)) || findSegment(row);
