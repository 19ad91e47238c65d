// The poem page: select lines to search for similar passages, and mark the verses shared with another poem.
"use strict";

const SEARCH_DEBOUNCE_MS = 150;
const MIN_DRAG_DISTANCE = 5; // In pixels.
const LINE_SELECTOR = "#poem-text .line";
// Prose, and verses with a link to a cluster. Headings, remarks and verses without letters have none.
const SELECTED_TEXT_SELECTOR = ".selected.prose, .selected a.cluster-bar";

const poemText = document.getElementById("poem-text");
const selectionForm = document.getElementById("selection-form");
const similarSection = document.getElementById("similar");
const lines = [...poemText.querySelectorAll(".line")];

// The line at which the selection started. Extending the selection moves its other end.
let anchorLine = poemText.querySelector(".selected");
let searchTimer;
let searchAbortController;
// The line and the point at which the pointer went down, and whether it has become a drag.
let drag = null;
let isTouchInput = false;

// A line's id is "l" followed by its position.
const getPosition = (line) => Number(line.id.slice(1));
const hasSelection = () => Boolean(poemText.querySelector(".selected"));
const hasSelectedText = () => Boolean(poemText.querySelector(SELECTED_TEXT_SELECTOR));
const formatCount = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function selectRange(firstLine, lastLine) {
  const positions = [getPosition(firstLine), getPosition(lastLine)].sort((a, b) => a - b);
  [selectionForm.elements.start.value, selectionForm.elements.end.value] = positions;
  renderSelection();
}

/** Highlight the range that the form holds, and schedule a count of its similar passages. */
function renderSelection() {
  const start = Number(selectionForm.elements.start.value || NaN);
  const end = Number(selectionForm.elements.end.value || start);
  for (const line of lines) {
    line.classList.toggle("selected", start <= getPosition(line) && getPosition(line) <= end);
  }
  const isUnsearchable = hasSelection() && !hasSelectedText();
  selectionForm.querySelector("button").disabled = isUnsearchable;
  selectionForm.querySelector("output").value = isUnsearchable
    ? "Headings and remarks cannot be searched for."
    : "";
  searchAbortController?.abort();
  clearTimeout(searchTimer);
  searchTimer = setTimeout(countPassages, SEARCH_DEBOUNCE_MS);
}

/** Replace the page's URL with `url`, whose `start` and `end` are set to the current selection. */
function saveSelectionInUrl(url) {
  for (const name of ["start", "end"]) {
    const value = hasSelection() && selectionForm.elements[name].value;
    if (value) url.searchParams.set(name, value);
    else url.searchParams.delete(name);
  }
  history.replaceState(null, "", url);
}

async function countPassages() {
  saveSelectionInUrl(new URL(location));
  if (!hasSelectedText() || !selectionForm.checkValidity()) return;
  searchAbortController = new AbortController();
  const query = new URLSearchParams(new FormData(selectionForm));
  try {
    // Only the totals are used, so request a small table.
    const url = `${selectionForm.action}?${query}&format=json&table=years`;
    const response = await fetch(url, { signal: searchAbortController.signal });
    const { total: passageCount, poems: poemCount } = await response.json();
    selectionForm.querySelector("output").value =
      `${formatCount(passageCount, "passage")} in ${formatCount(poemCount, "poem")}`;
  } catch {
    // A newer selection aborted the request, or the server has stopped. Submitting the form
    // reports the latter.
  }
}

/** Focus `line`, and make it and its words the text's Tab stops (a roving tabindex). */
function focusLine(line) {
  for (const element of poemText.querySelectorAll('[tabindex="0"]')) element.tabIndex = -1;
  for (const element of [line, ...line.querySelectorAll(".lemma-link")]) element.tabIndex = 0;
  line.focus();
}

function handleKeyDown(event) {
  const line = event.target;
  if (!line.matches(".line") || event.altKey || event.ctrlKey || event.metaKey) return;
  const lineIndex = lines.indexOf(line);
  const targetIndices = {
    ArrowDown: lineIndex + 1,
    ArrowUp: lineIndex - 1,
    Home: 0,
    End: lines.length - 1,
  };
  if (event.key in targetIndices) {
    const targetLine = lines[targetIndices[event.key]] ?? line;
    anchorLine = event.shiftKey ? (anchorLine ?? line) : targetLine;
    focusLine(targetLine);
    selectRange(anchorLine, targetLine);
  } else if (event.key === "Enter") {
    if (!hasSelection()) selectRange(line, line);
    if (hasSelectedText()) selectionForm.requestSubmit();
  } else if (event.key === "ArrowRight") {
    line.querySelector("a.cluster-bar")?.click();
  } else if (event.key === "Escape") {
    selectionForm.elements.start.value = selectionForm.elements.end.value = "";
    anchorLine = null;
    renderSelection();
  } else {
    return;
  }
  event.preventDefault();
}

/** Select the lines that the browser's text selection covers, or else the clicked line. */
function handleMouseUp(event) {
  if (drag?.isActive || event.button || event.target.closest("form, .line-number, aside")) return;
  const textSelection = getSelection();
  const coveredLines = textSelection.isCollapsed
    ? []
    : lines.filter((line) => textSelection.containsNode(line.querySelector(".verse"), true));
  const clickedLine = event.target.closest("a") ? null : event.target.closest(LINE_SELECTOR);
  if (clickedLine && shouldExtendSelection(event, clickedLine)) {
    selectRange(anchorLine, clickedLine);
  } else if (coveredLines.length) {
    anchorLine = coveredLines[0];
    selectRange(anchorLine, coveredLines.at(-1));
  } else if (clickedLine) {
    anchorLine = clickedLine;
    selectRange(clickedLine, clickedLine);
  }
}

/** Touch input has no Shift key, so a tap on a second line extends a one-line selection. */
function shouldExtendSelection(event, line) {
  const isSecondLine = poemText.querySelectorAll(".selected").length === 1 && line !== anchorLine;
  return anchorLine && (event.shiftKey || (isTouchInput && isSecondLine));
}

/**
 * Start a drag: at once on a line's number, and on its text when the mouse has moved. The browser's
 * text selection cannot be relied on, because it does not start at the edge of a link.
 */
function handlePointerDown(event) {
  isTouchInput = event.pointerType !== "mouse";
  const line = event.target.closest(LINE_SELECTOR);
  const isOnNumber = event.target.matches(".line-number");
  drag = null;
  if (event.button || !line || (isTouchInput && !isOnNumber)) return;
  drag = { line, x: event.clientX, y: event.clientY, isActive: false, isFinished: false };
  if (!isOnNumber) return;
  event.preventDefault();
  activateDrag(event);
}

function activateDrag(event) {
  drag.isActive = true;
  if (!shouldExtendSelection(event, drag.line)) anchorLine = drag.line;
  selectRange(anchorLine, drag.line);
}

function handlePointerMove(event) {
  if (!drag || drag.isFinished) return;
  if (!drag.isActive && Math.hypot(event.clientX - drag.x, event.clientY - drag.y) < MIN_DRAG_DISTANCE) return;
  if (!drag.isActive) activateDrag(event);
  const { left } = poemText.getBoundingClientRect();
  const line = document.elementFromPoint(left + 1, event.clientY)?.closest(LINE_SELECTOR);
  if (line) selectRange(anchorLine, line);
}

/** Follow a link of the similar poems without reloading, so that the scroll position is kept. */
async function handleSimilarPoemClick(event) {
  const link = event.target.closest("#similar .overlap-strip, #similar nav a, #compared-poem a");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const url = new URL(link.href);
  url.hash = "";
  if (poemText.dataset.part) url.searchParams.set("part", poemText.dataset.part);
  const response = await fetch(url).catch(() => null);
  if (!response?.ok) return location.assign(url); // A full navigation displays the error.
  const newDocument = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const id of ["similar", "compared-poem"]) {
    document.getElementById(id).replaceChildren(...newDocument.getElementById(id).childNodes);
  }
  for (const line of lines) {
    line.classList.toggle("shared", newDocument.getElementById(line.id).matches(".shared"));
  }
  const newLinks = [...similarSection.querySelectorAll("a")];
  const replacementLink = newLinks.find(({ title }) => title && title === link.title);
  (replacementLink ?? newLinks[0])?.focus({ preventScroll: true });
  previewSharedVerses(null);
  saveSelectionInUrl(url);
}

/** Mark the verses shared with the similar poem of `listItem`. Null clears the marks. */
function previewSharedVerses(listItem) {
  const sharedPositions = listItem?.dataset.sharedPositions.split(" ") ?? [];
  const sharedIds = new Set(sharedPositions.map((position) => `l${position}`));
  poemText.classList.toggle("previewing", Boolean(listItem));
  for (const line of lines) line.classList.toggle("previewed", sharedIds.has(line.id));
}

// A poem without verses or prose has no selection form.
if (selectionForm) {
  // Apart from its footnote links, the text is a single Tab stop. The arrow keys move within it.
  for (const element of poemText.querySelectorAll(".line, a:not(sup a)")) element.tabIndex = -1;
  (anchorLine ?? lines[0]).tabIndex = 0;
  poemText.addEventListener("keydown", handleKeyDown);
  document.addEventListener("pointerdown", handlePointerDown);
  poemText.addEventListener("dragstart", (event) => event.preventDefault());
  // A drag that ends in the word where it started must not follow that word's link.
  poemText.addEventListener("click", (event) => drag?.isActive && event.detail && event.preventDefault());
  document.addEventListener("pointermove", handlePointerMove);
  for (const eventType of ["pointerup", "pointercancel"]) {
    document.addEventListener(eventType, () => drag && (drag.isFinished = true));
  }
  document.addEventListener("mouseup", handleMouseUp);
  document.addEventListener("click", handleSimilarPoemClick);
  selectionForm.addEventListener("input", renderSelection);
  if (anchorLine) renderSelection();
}

for (const eventType of ["mouseover", "focusin"]) {
  similarSection.addEventListener(eventType, (event) =>
    previewSharedVerses(event.target.closest("[data-shared-positions]")),
  );
}
for (const eventType of ["mouseleave", "focusout"]) {
  similarSection.addEventListener(eventType, () => previewSharedVerses(null));
}

// After a reload or a history traversal, the browser restores the scroll position itself.
if (!location.hash && performance.getEntriesByType("navigation")[0].type === "navigate") {
  poemText.querySelector(".selected, .highlighted")?.scrollIntoView();
}
