// The controls and the keyboard shortcuts.

// The id of the button that each key activates.
const KEY_BUTTON_IDS = {
  n: "next-variant",
  p: "previous-variant",
  m: "next-moved",
  d: "next-spelling",
  g: "follow-move",
  s: "mark-spelling",
  v: "mark-variant",
  e: "repeat-mark",
  l: "choose-lemma",
  j: "merge-units",
  x: "split-unit",
  o: "move-apart",
  z: "undo",
};
const SHIFT_KEY_BUTTON_IDS = { ArrowUp: "move-up", ArrowDown: "move-down" };

function showWarning(message) {
  $("#warning").textContent = message;
}

const focusTable = () => tablePane.focus({ preventScroll: true });

function renderColumns() {
  layOutColumns();
  drawOverviewStrips();
  renderTable();
}

function renderPage() {
  findUnits();
  classifyCells();
  const unitCount = table.units.filter(({ kind }) => SUBSTANTIVE_KINDS.includes(kind)).length;
  $("#summary").textContent = formatCount(unitCount, "variation unit");
  $("#base-witness").value = view.baseIndex ?? "";
  $("#show-spelling").checked = view.showSpelling;
  layOutColumns();
  if (!isShown(view.witness)) [view.witness] = columns.keys();
  view.unit = findUnit(view.row, view.witness);
  drawOverviewStrips();
  renderSelection();
}

/** Rebuild the table after a decision or a change of the base, and keep the same word or row selected. */
function applyDecisions() {
  const wordIndex = table.wordIndices ? getWordIndex(view.row, view.witness) : -1;
  const rowId = table.rowIds[view.row];
  rebuildTable();
  const row = wordIndex >= 0 ? table.wordRows[view.witness][wordIndex] : table.rowIds.indexOf(rowId);
  view.row = row >= 0 ? row : clamp(view.row, 0, table.rowCount - 1);
  renderPage();
}

const buttonActions = {
  "next-variant": () => selectNextVariant(1),
  "previous-variant": () => selectNextVariant(-1),
  "next-moved": () => selectNextUnit(["moved"], 1, "No passage has moved in the witnesses shown."),
  "next-spelling": selectNextSpelling,
  "move-up": () => stepSelectedWord(-1),
  "move-down": () => stepSelectedWord(1),
  "move-apart": () => moveWord(getSelectedWordKey(), `apart ${getSelectedWordKey()}`),
  "revert-move": () => moveWord(getSelectedWordKey(), null),
  "choose-lemma": chooseLemma,
  "merge-units": mergeWithNextUnit,
  "split-unit": splitUnit,
  "revert-unit": () => recordChanges(toRemovals(listUnitDecisions(view.unit))),
  undo: undoChanges,
};
for (const [id, action] of Object.entries(buttonActions)) $(`#${id}`).addEventListener("click", action);
// A button that its own action has removed or disabled would otherwise drop the focus.
$("#detail-panel").addEventListener("click", ({ target }) => {
  if (!target.isConnected || target.disabled) focusTable();
});

let isUsingKeyboard = false;
addEventListener("pointerdown", ({ target }) => {
  isUsingKeyboard = false;
  if (!target.closest("#witness-menu")) $("#witness-menu").open = false;
});
$("#base-witness").addEventListener("change", ({ target }) => {
  view.baseIndex = target.value ? Number(target.value) : null;
  // Each arrow key fires this event, so the list keeps the focus until another key is pressed.
  if (!isUsingKeyboard) focusTable();
  applyDecisions();
  scrollToSelection();
});
$("#show-spelling").addEventListener("change", ({ target }) => {
  view.showSpelling = target.checked;
  renderPage();
});

function showWitnesses(isSelected) {
  view.hiddenWitnesses = new Set(WITNESS_INDICES.filter((witness) => !isSelected(witness)));
  renderPage();
}
const isFirstHand = (witness) => witnesses[witness].manuscript !== witnesses[witness - 1]?.manuscript;
$("#witness-menu").addEventListener("change", () =>
  showWitnesses((witness) => $$("#witness-menu input")[witness].checked),
);
$("#show-all").addEventListener("click", () => showWitnesses(() => true));
$("#show-selected").addEventListener("click", () =>
  showWitnesses((witness) => [view.witness, view.baseIndex].includes(witness)),
);
$("#show-first-hands").addEventListener("click", () => showWitnesses(isFirstHand));
$("#show-first-hands").hidden = WITNESS_INDICES.every(isFirstHand);

bindSearchForm(findSearchMatches, (match) => {
  selectWord(match);
  focusTable();
});
// Enter in the table continues the search.
tablePane.addEventListener("keydown", ({ key, shiftKey }) => {
  if (key === "Enter" && shiftKey) $("#find input").dispatchEvent(new KeyboardEvent("keydown", { key, shiftKey }));
  else if (key === "Enter") $("#find").requestSubmit();
});

addEventListener("keydown", (event) => {
  const { key, shiftKey, target, ctrlKey, metaKey, altKey } = event;
  isUsingKeyboard = true;
  const buttonId = (shiftKey && SHIFT_KEY_BUTTON_IDS[key]) || KEY_BUTTON_IDS[key.toLowerCase()];
  // In the list of bases, a letter would otherwise choose the witness whose id starts with it.
  const isInBaseList = target === $("#base-witness") && buttonId && !(ctrlKey || metaKey || altKey);
  if (key === "Escape") $("#witness-menu").open = false;
  if (key === "Escape" || isInBaseList) focusTable();
  if (!isShortcut(event) && !isInBaseList) return;
  const rowsPerPage = Math.floor(tablePane.clientHeight / ROW_HEIGHT) - 2;
  const rowSteps = {
    ArrowUp: -1,
    ArrowDown: 1,
    PageUp: -rowsPerPage,
    PageDown: rowsPerPage,
    Home: -table.rowCount,
    End: table.rowCount,
  };
  const rowStep = rowSteps[key] ?? 0;
  const columnStep = { ArrowLeft: -1, ArrowRight: 1 }[key] ?? 0;
  if (buttonId) $(`#${buttonId}`)?.click();
  else if ((rowStep || columnStep) && !target.matches(".scroll-container")) moveSelection(rowStep, columnStep);
  else return;
  event.preventDefault();
});

addEventListener("hashchange", readUrlFragment);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", renderPage);

readUrlFragment();
new ResizeObserver(renderColumns).observe($("main"));
document.body.dataset.ready = "";
