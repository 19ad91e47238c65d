// Selecting cells and variation units, searching, and the URL fragment, which stores the state of the view.

const URL_UPDATE_DELAY_MS = 200;
const SUBSTANTIVE_KINDS = ["variant", "transposition", "omission"];

/** Select a cell, and `unit` or else the cell's own unit. A hidden witness is shown again. */
function selectCell(row, witness, unit) {
  if (!isShown(witness)) {
    view.hiddenWitnesses.delete(witness);
    layOutColumns();
  }
  view.row = clamp(row, 0, table.rowCount - 1);
  view.witness = witness;
  view.unit = unit ?? findUnit(view.row, witness);
  scrollToSelection();
  renderSelection();
}

function selectWord([witness, wordIndex]) {
  selectCell(table.wordRows[witness][wordIndex], witness);
}

function moveSelection(rowStep, columnStep) {
  const shownWitnesses = [...columns.keys()];
  const column = clamp(shownWitnesses.indexOf(view.witness) + columnStep, 0, columns.size - 1);
  selectCell(view.row + rowStep, shownWitnesses[column]);
}

let urlUpdateTimer;
function renderSelection() {
  renderTable();
  renderDetails();
  renderActions();
  clearTimeout(urlUpdateTimer);
  urlUpdateTimer = setTimeout(writeUrlFragment, URL_UPDATE_DELAY_MS);
}

/** Return [row, witness] for the first shown cell of `unit` that departs from its first reading, or undefined. */
function findDifferingCell(unit) {
  const candidates = [view.witness, ...columns.keys()];
  if (isPassage(unit)) {
    const witness = candidates.find((candidate) => unit.witnesses.includes(candidate));
    return witness === undefined ? undefined : [unit.start, witness];
  }
  const [firstReading, ...otherReadings] = collectReadings(unit);
  const differingWitnesses = new Set(unit.kind === "spelling" ? firstReading.slice(1).flat() : otherReadings.flat(2));
  const witness = candidates.find((candidate) => differingWitnesses.has(candidate));
  if (witness === undefined) return undefined;
  const differingRows = listRows(unit).filter((row) => getTextId(row, witness) !== getTextId(row, firstReading[0][0]));
  return [
    differingRows.find((row) => getCellState(row, witness) > CellState.SPELLING) ?? differingRows[0] ?? unit.start,
    witness,
  ];
}

/** Select the next (`direction` 1) or previous (-1) unit of one of `kinds`, wrapping around the table. */
function selectNextUnit(kinds, direction, notFoundMessage) {
  const { units } = table;
  let index = units.indexOf(view.unit);
  if (index < 0 && direction > 0) index = units.findLastIndex(({ start }) => start < view.row);
  if (index < 0 && direction < 0) index = units.findLastIndex(({ start }) => start <= view.row) + 1;
  for (let distance = 1; distance <= units.length; distance++) {
    const unit = units.at((index + direction * distance) % units.length);
    const cell = kinds.includes(unit.kind) && findDifferingCell(unit);
    if (cell) return selectCell(...cell, unit);
  }
  showWarning(notFoundMessage);
}

function selectNextVariant(direction) {
  selectNextUnit(SUBSTANTIVE_KINDS, direction, "The witnesses shown have no substantive variants.");
}

function selectNextSpelling() {
  if (!view.showSpelling) $("#show-spelling").click();
  selectNextUnit(["spelling"], 1, "The witnesses shown have no differences of spelling alone.");
}

/**
 * Return the matches of `findWordIndices(witness)` as [witness, wordIndex], sorted by row.
 *
 * Each row gives one match, in the selected witness if that has one, or else in a witness that is shown.
 */
function findMatchPerRow(findWordIndices) {
  const searchOrder = [...new Set([view.witness, ...columns.keys(), ...WITNESS_INDICES])];
  const matches = searchOrder.flatMap((witness) => findWordIndices(witness).map((wordIndex) => [witness, wordIndex]));
  const matchesByRow = Map.groupBy(matches, ([witness, wordIndex]) => table.wordRows[witness][wordIndex]);
  return [...matchesByRow].sort(([rowA], [rowB]) => rowA - rowB).map(([, [firstMatch]]) => firstMatch);
}

/** Return the lines with the label `query`, or else with that number, followed by the matching words. */
function findSearchMatches(query) {
  const findLines = (isMatch) =>
    findMatchPerRow((witness) =>
      [...witnesses[witness].lineStarts].filter(([, line]) => isMatch(line)).map(([wordIndex]) => wordIndex),
    );
  const labelMatches = findLines(
    ({ label, isRepeated }) => !isRepeated && (matchesLabel(label, query) || label.endsWith(`(${query})`)),
  );
  const lineMatches = labelMatches.length ? labelMatches : findLines(({ number }) => String(number) === query);
  const isInSelectedWitness = ([witness]) => witness === view.witness;
  lineMatches.sort((a, b) => isInSelectedWitness(b) - isInSelectedWitness(a));
  return [...lineMatches, ...findMatchPerRow((witness) => witnesses[witness].searchWords(query))];
}

function writeUrlFragment() {
  const wordIndex = getWordIndex(view.row, view.witness);
  const parameters = new URLSearchParams({ witness: witnesses[view.witness].id });
  if (wordIndex >= 0) parameters.set("word", wordIndex + 1);
  else parameters.set("row", view.row + 1);
  parameters.set("base", witnesses[view.baseIndex]?.id ?? "");
  parameters.set("spelling", Number(view.showSpelling));
  for (const witness of view.hiddenWitnesses) parameters.append("hide", witnesses[witness].id);
  history.replaceState(null, "", `#${parameters}`);
}

function readUrlFragment() {
  const parameters = new URLSearchParams(location.hash.slice(1));
  const findWitnesses = (name) =>
    parameters
      .getAll(name)
      .map(findWitnessIndex)
      .filter((witness) => witness >= 0);
  if (parameters.has("base")) view.baseIndex = findWitnesses("base")[0] ?? null;
  if (parameters.has("spelling")) view.showSpelling = parameters.get("spelling") === "1";
  const [witness = view.baseIndex ?? 0] = findWitnesses("witness");
  view.hiddenWitnesses = new Set(findWitnesses("hide").filter((hidden) => hidden !== witness));
  applyDecisions();
  const wordRow = table.wordRows[witness][parameters.get("word") - 1];
  selectCell(wordRow ?? (parseInt(parameters.get("row")) || 1) - 1, witness);
}
