// The editor's actions on the selection. Each is a list of changes, [subject, value], which can be undone.

const MAX_MERGE_GAP_ROWS = 50;
const MAX_BUTTON_TEXT_LENGTH = 16;

const undoStack = []; // Each entry is { changes, wordKey }, where `changes` restore the previous decisions.
let lastMark = null; // { row, texts, value } of the latest mark on two words, which can be repeated.

/** Return the key of the word in the selected cell, or null if the cell is empty. */
const getSelectedWordKey = () => (getWordIndex(view.row, view.witness) < 0 ? null : getCellKey(view.row, view.witness));
const toRemovals = (decisions) => decisions.map(({ subject }) => [subject, null]);
const listDecisionsIn = (topic, { start, end }) =>
  listDecisions(topic).filter((one) => start <= one.start && one.end <= end);
const formatMark = (row, witness, other, value) => [
  `reading ${getCellKey(row, witness)} ${getCellKey(row, other)}`,
  value,
];

function recordChanges(changes) {
  const getValue = (subject) => decisionStore.decisions.get(subject) ?? null;
  const effectiveChanges = [...new Map(changes)].filter(([subject, value]) => value !== getValue(subject));
  if (!effectiveChanges.length) return;
  const wordKey = getSelectedWordKey() ?? getSubjectKeys(effectiveChanges[0][0])[0];
  undoStack.push({ changes: effectiveChanges.map(([subject]) => [subject, getValue(subject)]), wordKey });
  decisionStore.applyChanges(effectiveChanges);
}

function undoChanges() {
  const { changes, wordKey } = undoStack.pop();
  lastMark = null;
  decisionStore.applyChanges(changes);
  selectWord(parseWordKey(wordKey));
}

function moveWord(wordKey, target) {
  const errorMessage = validateMove(wordKey, target);
  if (!errorMessage) recordChanges([[wordKey, target]]);
  selectWord(parseWordKey(wordKey));
  if (errorMessage) showWarning(errorMessage);
}

function moveSelectedWord(row) {
  const wordKey = getSelectedWordKey();
  if (!wordKey) showWarning("Select a word first, and then the row that it belongs in.");
  else if (row >= 0 && row < table.rowCount && row !== view.row) moveWord(wordKey, getMoveTarget(wordKey, row));
}

/** Move the selected word up (`direction` -1) or down (1), past the row of a word that it has displaced. */
function stepSelectedWord(direction) {
  const row = view.row + direction;
  const neighbourKey = getCellKey(row, view.witness);
  const isDisplaced = table.rowIds[row] === `apart ${neighbourKey}` && !decisionStore.decisions.has(neighbourKey);
  moveSelectedWord(isDisplaced && getOriginalRow(neighbourKey) === table.rowIds[view.row] ? row + direction : row);
}

/** Return the key of a word in `row` by which to name the row. One that has not moved is more stable. */
function findRowAnchor(row, preferredWitnesses = []) {
  const candidates = [...preferredWitnesses, ...WITNESSES_BY_ID].filter((witness) => getWordIndex(row, witness) >= 0);
  return getCellKey(row, candidates.find((witness) => !isMovedCell(row, witness)) ?? candidates[0]);
}

/** Return the changes that remove the marks of `row` that involve `group` and have `value`, and the readings then. */
function removeMarks(row, group, value, marksByRow) {
  const marks = marksByRow.get(row) ?? [];
  const isRemoved = (mark) => mark.value === value && mark.keys.some((key) => group.includes(parseWordKey(key)[0]));
  return [
    toRemovals(marks.filter(isRemoved)),
    decideReadings(
      row,
      marks.filter((mark) => !isRemoved(mark)),
    ),
  ];
}

/** Return the changes that give the witnesses in `group` the reading of those in `targetGroup`, in `row`. */
function buildSpellingChanges(row, group, targetGroup, marksByRow) {
  const members = [...targetGroup, ...group].filter((witness) => getReading(row, witness) !== LACUNA);
  const anchor = members.find((witness) => getWordIndex(row, witness) >= 0);
  if (members.every((witness) => getReading(row, witness) === getReading(row, members[0])) || anchor === undefined)
    return [];
  const [changes, readings] = removeMarks(row, group, "variant", marksByRow);
  const markedReadings = new Set();
  for (const witness of members.filter((member) => readings[member] !== readings[anchor])) {
    if (getWordIndex(row, witness) < 0) {
      changes.push(formatMark(row, anchor, witness, "spelling"));
    } else if (readings[witness] < 0 || !markedReadings.has(readings[witness])) {
      markedReadings.add(readings[witness]);
      changes.push(formatMark(row, witness, anchor, "spelling"));
    }
  }
  return changes;
}

/** Return the changes that separate the spelling of `group` from that of `otherGroup`, in `row`. */
function buildVariantChanges(row, group, otherGroup, marksByRow) {
  const hasWord = ([witness]) => getWordIndex(row, witness) >= 0;
  const [first, second] = hasWord(group) ? [group, otherGroup] : [otherGroup, group];
  const isWordPair = hasWord(second);
  const sameSpelling = isWordPair ? findSameSpelling(row, first[0], second[0]) : second;
  const [changes, readings] = removeMarks(row, sameSpelling, "spelling", marksByRow);
  const others = (isWordPair ? [second[0]] : second).filter((other) => readings[other] === readings[first[0]]);
  return [...changes, ...others.map((other) => formatMark(row, first[0], other, "variant"))];
}

function buildMarkChanges(rows, value, findGroups) {
  const marksByRow = Map.groupBy(listDecisions("reading"), ({ start }) => start);
  const buildChanges = value === "spelling" ? buildSpellingChanges : buildVariantChanges;
  return rows.flatMap((row) => buildChanges(row, ...findGroups(row), marksByRow));
}

/** Mark the text of `group` in the selected unit as a spelling or a variant (`value`) of that of `otherGroup`. */
function markReading(value, group, otherGroup) {
  const getTexts = (row) => [group[0], otherGroup[0]].map((witness) => getCellText(row, witness));
  const differBy = (convert) => listRows(view.unit).filter((row) => new Set(getTexts(row).map(convert)).size > 1);
  // Differences of case and punctuation make a variant only where there is no other difference.
  const differingRows = [differBy(extractLetters), differBy(String)].find((rows) => rows.length) ?? [];
  const changes = buildMarkChanges(value === "spelling" ? listRows(view.unit) : differingRows, value, () => [
    group,
    otherGroup,
  ]);
  if (!changes.length)
    return showWarning("These readings differ in their order alone. Revert the move that made them differ.");
  // Spellings of different lengths must stay one unit, or an edition could print a part of each.
  const rows = listRows(view.unit);
  if (value === "spelling" && rows.length > 1 && rows.some((row) => getTexts(row).includes("")))
    changes.push(...buildMergeChanges(view.unit));
  const texts = differingRows.length === 1 ? getTexts(differingRows[0]) : [""];
  lastMark = texts.includes("") ? null : { row: differingRows[0], texts, value };
  recordChanges(changes);
}

/** Return a map from each row where `lastMark` would change a reading to the groups that have its two words. */
function findRepeatedMarks() {
  const { texts, value } = lastMark;
  const convert = extractLetters(texts[0]) === extractLetters(texts[1]) ? String : extractLetters;
  const keys = texts.map(convert);
  const sides = [...textIds.keys()].map((text) => keys.indexOf(convert(text))); // By text id.
  const groupsByRow = new Map();
  witnesses.forEach(({ textIds: wordTextIds }, witness) => {
    wordTextIds.forEach((textId, wordIndex) => {
      if (sides[textId] < 0) return;
      const row = table.wordRows[witness][wordIndex];
      if (!groupsByRow.has(row)) groupsByRow.set(row, [[], []]);
      groupsByRow.get(row)[sides[textId]].push(witness);
    });
  });
  const isChanged = ([row, [[a], [b]]]) =>
    a !== undefined && b !== undefined && (getReading(row, a) === getReading(row, b)) !== (value === "spelling");
  return new Map([...groupsByRow].filter(isChanged));
}

function chooseLemma() {
  const { unit, witness } = view;
  const rows = listRows(unit);
  const changes = toRemovals(listDecisionsIn("lemma", unit));
  if (unit.kind === "omission") changes.push(...buildMergeChanges(unit));
  // Outside a substantive variant, a lemma holds for one row.
  const anchorRows =
    unit.kind === "omission" || unit.rowKind === RowKind.VARIANT
      ? [rows.find((row) => getWordIndex(row, witness) >= 0) ?? unit.start]
      : rows;
  recordChanges([...changes, ...anchorRows.map((row) => [`lemma ${findRowAnchor(row, [witness])}`, String(witness)])]);
}

function buildMergeChanges({ start, end }) {
  return [
    ...toRemovals([
      ...listDecisionsIn("merge", { start, end }),
      ...listDecisionsIn("split", { start: start + 1, end }),
    ]),
    [`merge ${findRowAnchor(start)} ${findRowAnchor(end - 1)}`, "merge"],
  ];
}

function mergeWithNextUnit() {
  const { unit } = view;
  const isNext = ({ kind, start }) => start >= unit.end && (SUBSTANTIVE_KINDS.includes(kind) || kind === unit.kind);
  const nextUnit = table.units.find(isNext);
  if (!nextUnit || nextUnit.start - unit.end > MAX_MERGE_GAP_ROWS) {
    return showWarning(`No variation unit starts within the next ${MAX_MERGE_GAP_ROWS} rows.`);
  }
  const range = { start: unit.start, end: nextUnit.end };
  const isInterrupted = (row, witness) =>
    table.wordOrders[witness].jumpRows.has(row) ||
    (getReading(row, witness) === LACUNA) !== (getReading(row - 1, witness) === LACUNA);
  const witness = WITNESS_INDICES.find((candidate) =>
    listRows(range)
      .slice(1)
      .some((row) => isInterrupted(row, candidate)),
  );
  if (witness === undefined) recordChanges(buildMergeChanges(range));
  else
    showWarning(
      `A lacuna or a moved passage of ${witnesses[witness].title} starts or ends between these units, so they cannot be merged.`,
    );
}

function splitUnit() {
  if (listPermutedRanges().some(({ start, end }) => start < view.row && view.row < end)) {
    showWarning("A word has been moved across this row, so the unit cannot be split here.");
  } else {
    recordChanges([[`split ${findRowAnchor(view.row)}`, "split"]]);
  }
}

/** Return the decisions, other than moves, about `unit` and its boundaries. */
function listUnitDecisions(unit) {
  return [
    ...["reading", "lemma"].flatMap((topic) => listDecisionsIn(topic, unit)),
    ...listDecisions("merge").filter(({ start, end }) => start < unit.end && unit.start < end),
    ...listDecisionsIn("split", { start: unit.start, end: unit.end + 1 }),
  ];
}

/** Return the text of `witness` in `unit` for a button, or its siglum if the text is long or empty. */
function quoteReading(unit, witness) {
  const text = getRangeText(unit, witness);
  return text && text.length <= MAX_BUTTON_TEXT_LENGTH ? `“\u2068${text}\u2069”` : witnesses[witness].title;
}

/** Return the buttons that mark the selected reading as a spelling of another, or its spelling as a variant. */
function createMarkButtons() {
  const { unit, witness } = view;
  const readings = isPassage(unit) ? [] : collectReadings(unit);
  const reading = readings.find((spellings) => spellings.flat().includes(witness));
  if (!reading) return [];
  const createMarkButton = (id, key, label, action) =>
    createButton(action, key ? { id, title: `Key: ${key}` } : {}, label);
  const buttons = readings
    .filter((other) => other !== reading)
    .map((other, rank) =>
      createMarkButton(
        "mark-spelling",
        !rank && "S",
        getRangeText(unit, other[0][0]) ? `Spelling of ${quoteReading(unit, other[0][0])}` : "Ignore the omission",
        () => markReading("spelling", reading.flat(), other.flat()),
      ),
    );
  const spelling = reading.find((group) => group.includes(witness));
  const otherSpelling = reading.find((group) => group !== spelling);
  if (otherSpelling) {
    const label = `Variant of ${quoteReading(unit, otherSpelling[0])}`;
    buttons.push(createMarkButton("mark-variant", "V", label, () => markReading("variant", spelling, otherSpelling)));
  }
  const groupsByRow = lastMark && isRowInRange(lastMark.row, unit) ? findRepeatedMarks() : new Map();
  if (groupsByRow.size) {
    const repeatMark = () =>
      recordChanges(buildMarkChanges([...groupsByRow.keys()], lastMark.value, (row) => groupsByRow.get(row)));
    buttons.push(
      createMarkButton("repeat-mark", "E", `The same in ${formatCount(groupsByRow.size, "other row")}`, repeatMark),
    );
  }
  return buttons;
}

function renderActions() {
  const { unit, row, witness } = view;
  const wordKey = getSelectedWordKey();
  const isAloneInRow = WITNESS_INDICES.every((other) => other === witness || getWordIndex(row, other) < 0);
  const isEditable = Boolean(unit.kind) && unit.kind !== "moved";
  const enabledFlags = {
    "move-up": wordKey && row > 0,
    "move-down": wordKey && row < table.rowCount - 1,
    "move-apart": wordKey && !isAloneInRow,
    "revert-move": decisionStore.decisions.has(wordKey),
    undo: undoStack.length,
    "choose-lemma": isEditable && getReading(row, witness) !== LACUNA,
    "merge-units": isEditable,
    "split-unit": isEditable && !isPassage(unit) && row > unit.start,
    "revert-unit": !isPassage(unit) && listUnitDecisions(unit).length,
  };
  for (const [id, isEnabled] of Object.entries(enabledFlags)) $(`#${id}`).disabled = !isEnabled;
  $("#marks").replaceChildren(...(table.rowCount ? createMarkButtons() : []));
}
