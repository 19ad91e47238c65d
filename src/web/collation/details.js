// The detail panel: the selected cell, the readings of its variation unit, and each witness's context.

const CONTEXT_WORD_COUNT = 5; // On each side of the selected row.
// A longer reading is abbreviated to its first and last READING_END_WORDS words.
const MAX_READING_WORDS = 40;
const READING_END_WORDS = 12;
const NEIGHBOUR_WORD_COUNT = 4; // The position of a moved passage is quoted by this many words.
const UNIT_TITLES = {
  variant: "Variant",
  spelling: "Spelling",
  transposition: "Transposition",
  omission: "Omission",
  moved: "Moved passage",
};

/** Return a phrase that says how a cell relates to the base or the majority. */
function describeCellState(row, witness) {
  const lemmaWitness = getLemmaWitness(row);
  let reference =
    lemmaWitness === null || getReading(row, lemmaWitness) === LACUNA ? "the majority" : witnesses[lemmaWitness].title;
  if (table.lemmaWitnesses[row] >= 0) reference = "the lemma";
  if (isExcluded(row, witness) && getReading(row, witness) !== LACUNA) return "in a long omission";
  switch (getCellState(row, witness)) {
    case CellState.SAME:
      if (witness === table.lemmaWitnesses[row]) return "the lemma that you chose";
      return witness === lemmaWitness ? "the base" : `same as ${reference}`;
    case CellState.SPELLING:
      return `differs from ${reference} in spelling or punctuation only`;
    case CellState.VARIANT: {
      const isAddition = WITNESS_INDICES.some(
        (other) => getReading(row, other) === NO_WORD && getCellState(row, other) <= CellState.SPELLING,
      );
      return isAddition ? `a word that ${reference} lacks` : `a different word from ${reference}`;
    }
    case CellState.OMITTED:
      return `omits what ${reference} has`;
    case CellState.LACUNA:
      return "a lacuna, not an omission";
  }
}

function createCellDescription(row, witness) {
  const wordIndex = getWordIndex(row, witness);
  const wordKey = formatWordKey(witness, wordIndex);
  const citation = [
    witnesses[witness].title,
    formatCitation(witness, wordIndex),
    wordIndex >= 0 && `word ${(wordIndex + 1).toLocaleString("en")}`,
  ];
  const isCorrected = decisionStore.decisions.has(wordKey);
  const remarks = [
    describeCellState(row, witness),
    isJoinedCell(row, witness) && "written together with a word beside it",
    wordIndex >= 0 &&
      table.wordOrders[witness].permutedRanges.some((range) => isRowInRange(row, range)) &&
      "in a transposition",
    markedWords.has(wordKey) && "marked by you",
    isCorrected && "moved by you",
    !isCorrected && wordIndex >= 0 && isExtraRow(table.rowIds[row]) && "displaced by your move",
    (decisionStore.unsavedSubjects.has(wordKey) || markedWords.get(wordKey)) && "unsaved",
  ];
  return [
    createElement("b", {}, citation.filter(Boolean).join(", ")),
    createMutedText(` – ${remarks.filter(Boolean).join("; ")}`),
  ];
}

/** Return the extent of the selected word's moved passage and a link to its position, or a link back from there. */
function createMoveDescription(row, witness) {
  const { title, words } = witnesses[witness];
  const { passages } = table.wordOrders[witness];
  const wordIndex = getWordIndex(row, witness);
  const describeExtent = ({ firstWord, lastWord }) =>
    `${formatCount(lastWord - firstWord + 1, "word")} (${formatCitation(witness, firstWord, lastWord)}, from word ${firstWord + 1})`;
  const createLink = (label, action, id = "follow-move") =>
    createButton(action, id ? { id, class: "link", title: "Key: G" } : { class: "link" }, label);
  const passage = passages.find(({ firstWord, lastWord }) => firstWord <= wordIndex && wordIndex <= lastWord);
  const nextPassage = wordIndex >= 0 && passages.find(({ firstWord }) => firstWord === wordIndex + 1);
  const content = [];
  if (passage) {
    const isFirst = passage.firstWord === 0;
    const neighbour = isFirst ? passage.lastWord + 1 : passage.firstWord - 1;
    const quotation = words.slice(
      isFirst ? neighbour : Math.max(neighbour - NEIGHBOUR_WORD_COUNT + 1, 0),
      neighbour + (isFirst ? NEIGHBOUR_WORD_COUNT : 1),
    );
    const distance = table.wordRows[witness][neighbour] - passage.start;
    content.push(
      `A moved passage of ${describeExtent(passage)}. ${title} has it ${formatCount(Math.abs(distance), "row")} `,
      `${distance < 0 ? "earlier" : "later"}, ${isFirst ? "before" : "after"} `,
      createLink(`“\u2068${quotation.join(" ")}\u2069” (${formatCitation(witness, neighbour)})`, () =>
        selectWord([witness, neighbour]),
      ),
      ". ",
    );
  }
  if (nextPassage) {
    const selectPassage = () =>
      selectCell(nextPassage.start, witness, findPassage("moved", nextPassage.start, witness));
    content.push(
      `${title} continues with `,
      createLink(`a moved passage of ${describeExtent(nextPassage)}`, selectPassage, passage ? "" : undefined),
      ".",
    );
  }
  return content;
}

function abbreviateReading(text) {
  const words = text.split(" ");
  if (words.length <= MAX_READING_WORDS) return text;
  return [...words.slice(0, READING_END_WORDS), "…", ...words.slice(-READING_END_WORDS)].join(" ");
}

/** Return a row of the table of readings. A click on it selects one of its witnesses. */
function createReadingRow(content, group, ...classes) {
  if (group.includes(view.witness)) classes.push("selected-reading");
  const cells = [createElement("td", { dir: "auto" }, content), createElement("th", {}, formatSigla(group))];
  const onclick = () => {
    if (getSelection().isCollapsed)
      selectCell(
        view.row,
        [view.witness, ...columns.keys(), group[0]].find((one) => group.includes(one)),
      );
  };
  return Object.assign(createElement("tr", { class: classes.join(" ") }, ...cells), { onclick });
}

/** Return the rows for a passage: its text in the base or else at its longest, and in `unit.witnesses`. */
function createPassageRows(unit) {
  const countWords = (witness) => listWordIndices(unit, witness).length;
  const createRow = (group) => {
    const wordCounts = new Map(group.map((witness) => [witness, countWords(witness)]));
    const [witness] = group.toSorted(
      (a, b) => (b === view.baseIndex) - (a === view.baseIndex) || wordCounts.get(b) - wordCounts.get(a),
    );
    const source = group.length > 1 ? [createMutedText(` (as in ${witnesses[witness].title})`)] : [];
    return createReadingRow(
      createElement("span", {}, abbreviateReading(getRangeText(unit, witness)), ...source),
      group,
    );
  };
  const others = WITNESSES_BY_ID.filter(
    (witness) => !unit.witnesses.includes(witness) && isCitedIn(unit, witness) && countWords(witness),
  );
  const ownRow =
    unit.kind === "moved" ? createRow(unit.witnesses) : createReadingRow(createMutedText("nothing"), unit.witnesses);
  return [...(others.length ? [createRow(others)] : []), ownRow];
}

function createSegmentRows(unit) {
  const rowElements = collectReadings(unit).flatMap((spellings) =>
    (view.showSpelling ? spellings : [spellings.flat()]).map((group, rank) => {
      const text = abbreviateReading(getRangeText(unit, spellings[rank][0]));
      const isLemma = group.includes(table.lemmaWitnesses[unit.start]);
      return createReadingRow(
        text || createMutedText("nothing"),
        group,
        rank ? "spelling" : "",
        isLemma ? "lemma" : "",
      );
    }),
  );
  const uncitedWitnesses = WITNESS_INDICES.filter((witness) => !isCitedIn(unit, witness));
  const getCause = (witness) => (getReading(unit.start, witness) === LACUNA ? "lost" : "in a longer omission");
  for (const [cause, group] of Map.groupBy(uncitedWitnesses, getCause))
    rowElements.push(createReadingRow(createMutedText(cause), group));
  return rowElements;
}

/** Return the base's word after which `unit` stands, if the base is extant but has no word there; or "". */
function describeGapInBase(unit) {
  const base = view.baseIndex;
  if (base === null || listWordIndices(unit, base).length || getReading(unit.start, base) === LACUNA) return "";
  const wordIndex = findPrecedingWord(unit.start, base);
  const { title, words } = witnesses[base];
  return wordIndex < 0
    ? `at the start of ${title}`
    : `${title} ${formatCitation(base, wordIndex)}, after “\u2068${words[wordIndex]}\u2069”`;
}

/** Return the heading of a unit: its kind, its citation in the base or another witness, and the decisions on it. */
function createUnitHeading(unit) {
  const candidates = [view.baseIndex ?? view.witness, view.witness, ...WITNESSES_BY_ID];
  const witness = candidates.find((candidate) => listWordIndices(unit, candidate).length);
  const wordIndices = listWordIndices(unit, witness);
  const citation = formatCitation(witness, wordIndices[0], wordIndices.at(-1));
  const decisions = isPassage(unit) ? [] : listUnitDecisions(unit);
  const remarks = { merge: "merged by you", split: "split by you", lemma: "your lemma" };
  const notes = [
    describeGapInBase(unit) || `${witnesses[witness].title} ${citation}`,
    wordIndices.length > 1 && formatCount(wordIndices.length, "word"),
    ...new Set(decisions.map(({ subject }) => remarks[getTopic(subject)])),
  ];
  return createHeading(UNIT_TITLES[unit.kind] ?? "Agreement", notes.filter(Boolean).join(", "));
}

/** Return a table row with the words of `witness` around the selected row, in the witness's order. */
function createContextRow(witness, unit) {
  const centreIndex = findPrecedingWord(view.row, witness);
  const { words, lineStarts, title } = witnesses[witness];
  const omitsUnit =
    table.wordRows[witness][centreIndex] < unit.start && getDisplayedState(view.row, witness) === CellState.OMITTED;
  const endIndex = Math.min(centreIndex + CONTEXT_WORD_COUNT + 1, words.length);
  const content = [];
  for (let wordIndex = Math.max(centreIndex - CONTEXT_WORD_COUNT, 0); wordIndex < endIndex; wordIndex++) {
    const row = table.wordRows[witness][wordIndex];
    const classes = `${getCellClasses(row, witness)} ${isRowInRange(row, unit) ? "selected-unit" : ""}`;
    if (lineStarts.has(wordIndex) && content.length) content.push(createMutedText("| "));
    content.push(createElement("span", { class: classes }, words[wordIndex]), " ");
    if (omitsUnit && wordIndex === centreIndex) {
      content.push(createElement("span", { class: "omitted selected-unit" }), " ");
    }
  }
  const line = lineStarts.size > 1 && findLine(witness, centreIndex);
  const label = line ? `${title} ${formatLineLabel(witness, line)}` : title;
  return createElement("tr", {}, createElement("th", {}, label), createElement("td", { dir: "auto" }, ...content));
}

function describeConflict(wordKey) {
  const [witness, wordIndex] = parseWordKey(wordKey);
  const { title } = witnesses[witness];
  return `Two moves put word ${wordIndex + 1} of ${title} and another of its words in one row. Revert one of them.`;
}

function renderDetails() {
  $("#warning").textContent = table.conflicts.length ? describeConflict(table.conflicts[0]) : "";
  if (!table.rowCount) {
    $("#cell-description").replaceChildren("These witnesses have no words.");
    return;
  }
  const { unit } = view;
  const extantWitnesses = [...columns.keys()].filter((witness) => getReading(view.row, witness) !== LACUNA);
  const contextRows = extantWitnesses.map((witness) => createContextRow(witness, unit));
  $("#cell-description").replaceChildren(...createCellDescription(view.row, view.witness));
  $("#move-description").replaceChildren(...createMoveDescription(view.row, view.witness));
  renderVariantGraph(unit);
  const readingRows = isPassage(unit) ? createPassageRows(unit) : createSegmentRows(unit);
  $("#readings").replaceChildren(createUnitHeading(unit), createElement("table", {}, ...readingRows));
  $("#contexts").replaceChildren(createHeading("In each witness"), createElement("table", {}, ...contextRows));
}
