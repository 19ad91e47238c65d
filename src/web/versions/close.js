// The close view: the selected lines with their differences, the status of their link, and diagrams.

const MAX_RELATED_LINKS = 12; // Per side, as are the next two.
const MAX_OPEN_FOOTNOTES = 2;
const MAX_OPEN_FOOTNOTE_LENGTH = 200; // In characters.

const lineInputs = $$("#line-form input");

const getSelectedPart = (side) => getLinkedPart(getSelectedKey(), side, getSelectedLine(side));
const formatLinkName = (link) => parseLinkKey(link.key).join("–");
const formatKindAndScore = ({ kind, score }) => `${kind}, ${score.toFixed(2)}`;

/** Return the footnotes of a line: collapsed, unless they are few and short. */
function renderFootnotes(side, line) {
  const noteNumbers = new Set(line.marks.filter(([, , kind]) => kind === "note").map(([, , , value]) => value.replace(/†$/, "")));
  const footnotes = witnesses[side].footnotes.filter(({ numbers }) => numbers.some((number) => noteNumbers.has(number)));
  const elements = footnotes.map((footnote) =>
    createElement("p", { class: "footnote" }, `${footnote.numbers.join(", ")} `, ...renderLineText(footnote)),
  );
  const length = footnotes.reduce((sum, { text }) => sum + text.length, 0);
  if (footnotes.length <= MAX_OPEN_FOOTNOTES && length <= MAX_OPEN_FOOTNOTE_LENGTH) return elements;
  const summary = createElement("summary", {}, formatCount(footnotes.length, "note"));
  return [createElement("details", {}, summary, createElement("div", { tabindex: 0 }, ...elements))];
}

function renderSelectedLine(side, differenceSpans) {
  const line = getSelectedPart(side);
  const labelSuffix = line.label && line.label !== String(line.pos) ? ` (${line.label})` : "";
  const textElement = createElement("p", { class: "line-text", dir: "auto" }, ...renderLineText(line, differenceSpans));
  const heading = `${witnesses[side].title}, ${line.isPart ? "part of " : ""}line ${line.pos}${labelSuffix}`;
  return createElement("div", { class: "muted" }, heading, textElement, ...renderFootnotes(side, line));
}

/** Return [status, optional explanation] for the line that is selected on `side`. */
function describeLine(side) {
  if (!getSelectedLine(side).isCompared) return ["Not compared", "a heading or an editor’s remark"];
  const links = allLinks.getByLine(side, state.selection[side]).filter(isActive);
  if (links.length) return [`Linked as ${links.map(formatLinkName).join(" and ")}`];
  return ["This line has no link", "to add one, shift-click the other line, or enter its number and press Pair"];
}

/** Return [status, optional explanation] for the pair of lines `key`. */
function describePair(key) {
  const link = allLinks.getByKey(key);
  const decision = getDecision(key);
  const hasMethodResult = isProposedByMethod(link) || link?.kind === "echo";
  const methodResult = hasMethodResult ? `the method’s result is ${formatKindAndScore(link)}` : "";
  const missingSuffix = decisionStore.missingSubjects.has(key) ? ", saved, but not in this page’s corrections file" : "";
  const unsavedSuffix = decisionStore.unsavedSubjects.has(key) ? ", unsaved" : missingSuffix;
  if (decision) return [`${decision === "force" ? "Linked" : "Rejected"} by you${unsavedSuffix}`, methodResult];
  if (decisionStore.embeddedDecisions.has(key)) {
    return [`Decision removed${unsavedSuffix}`, "align again to get the method’s result for these lines"];
  }
  if (displacingLinks.has(key)) {
    return [`Displaced by your link ${formatLinkName(displacingLinks.get(key))}`, methodResult];
  }
  if (!link) return ["These lines are not linked"];
  const filterNote = link.score < state.minScore ? "; the slider hides it" : "";
  const status = formatKindAndScore(link).replace(/./, (initial) => initial.toUpperCase());
  const description = link.isPositional ? "linked by position alone, so these may be different verses" : data.kindDescriptions[link.kind];
  return [status, description + filterNote];
}

function renderLinkStatus(key) {
  const sides = getSelectedSides();
  if (!sides.length) return ["Select a line to see its details."];
  const uncomparedSide = sides.find((side) => !getSelectedLine(side).isCompared);
  const [status, explanation] = key === null ? describeLine(uncomparedSide ?? sides[0]) : describePair(key);
  return [createElement("b", {}, status), createMutedText(explanation ? ` – ${explanation}` : "")];
}

/** Return a warning about the links that the pair `key` displaces if it is accepted, or "". */
function formatConflictWarning(key) {
  const decision = getDecision(key);
  if (key === null || decision === "forbid") return "";
  const conflicts = findConflictingLinks({ key, indices: state.selection });
  if (!conflicts.length || (decision && allLinks.getByKey(key).kind === "forced")) return "";
  const [noun, pronoun] = conflicts.length > 1 ? ["links", "those"] : ["link", "that"];
  const subject = decision ? "This" : "Accepting this";
  const names = conflicts.map(formatLinkName).join(" and ");
  return `${subject} displaces the ${noun} ${names}. Accept ${pronoun} too if the line is split.`;
}

/** Return a button for each link of the selected lines, other than the link `key`. */
function renderRelatedLinks(key) {
  const linkButtons = SIDES.flatMap((side) =>
    allLinks
      .getByLine(side, state.selection[side])
      .filter((link) => link.key !== key && passesEchoFilter(link))
      .slice(0, MAX_RELATED_LINKS)
      .map((link) => createButton(() => selectPair(link.indices, side), {}, formatLinkName(link), isEcho(link) ? " echo" : "")),
  );
  return linkButtons.length ? [createMutedText("Also"), ...linkButtons] : [];
}

/** Return the comparison of the selected pair `key`: the precomputed one, if there is one. */
function getComparison(key) {
  if (key === null) return {};
  const json = (state.method === "paper" && data.vectorComparisons[key]) || data.spellingComparisons[key];
  return json ? JSON.parse(json) : compareByWords(SIDES.map((side) => getSelectedPart(side).text));
}

function renderCloseView() {
  const key = getSelectedKey();
  const comparison = getComparison(key);
  lineInputs.forEach((input, side) => {
    input.value = getSelectedLine(side)?.pos ?? "";
    input.setCustomValidity("");
    delete input.dataset.edited;
  });
  $("#selected-lines").replaceChildren(
    ...getSelectedSides().map((side) => renderSelectedLine(side, comparison.spans?.[side])),
  );
  $("#link-status").replaceChildren(...renderLinkStatus(key));
  $("#conflict-warning").textContent = formatConflictWarning(key);
  $("#decision-buttons").hidden = key === null;
  for (const decisionButton of $$("#decision-buttons button")) {
    decisionButton.setAttribute("aria-pressed", getDecision(key) === decisionButton.dataset.decision);
  }
  $("#related-links").replaceChildren(...renderRelatedLinks(key));
  $("#variant-graph").replaceChildren(...(comparison.words ? renderVariantGraph(comparison) : []));
  $("#heat-map").replaceChildren(...(comparison.similarity ? renderHeatMap(comparison) : []));
}
