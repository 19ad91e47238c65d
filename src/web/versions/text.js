// Renders a line with its source's markup, and compares lines that have no precomputed comparison.

const MAX_LISTED_NOTE_NUMBERS = 3; // More markers at one offset are shown as a range.

const formatNoteNumbers = (numbers) =>
  numbers.length > MAX_LISTED_NOTE_NUMBERS ? `${numbers[0]}–${numbers.at(-1)}` : numbers.join(",");

/** Return a line's text as DOM nodes. `differenceSpans`, like `marks`, are offsets in code points. */
function renderLineText({ text, marks }, differenceSpans = []) {
  const spans = [...marks, ...differenceSpans.map((span) => [...span, "difference"])];
  if (!spans.length) return [text];
  const characters = [...text];
  const spanOffsets = spans.flatMap(([start, end]) => [start, end]);
  const boundaries = [...new Set([0, characters.length, ...spanOffsets])].sort((x, y) => x - y);
  return boundaries.flatMap((offset, index) => {
    const getValues = (markKind) => spans.filter(([start, , kind]) => start === offset && kind === markKind).map((span) => span[3]);
    const noteNumbers = getValues("note");
    const insertions = [
      ...(noteNumbers.length ? [createElement("span", { class: "note" }, formatNoteNumbers(noteNumbers))] : []),
      ...getValues("refrain").map((value) => createElement("span", { class: "refrain" }, ` ${value} `)),
    ];
    const kinds = spans.filter(([start, end]) => start <= offset && offset < end).map(([, , kind]) => kind);
    const segment = characters.slice(offset, boundaries[index + 1]).join("");
    const tag = kinds.includes("difference") ? "mark" : "span";
    return [...insertions, kinds.length ? createElement(tag, { class: kinds.join(" ") }, segment) : segment];
  });
}

/** Compare two `texts` by whole words. This serves paragraphs and manually paired lines. */
function compareByWords(texts) {
  const tokens = texts.map((text) => [...text.matchAll(/\S+/g)].filter(([word]) => foldText(word)));
  const mapWords = (transform) => tokens.map((matches) => matches.map(([word]) => transform(word)));
  const words = mapWords((word) => word.toLowerCase().replace(/[^\p{L}\p{M}\p{N}]/gu, ""));
  const pairs = findLcsPairs(...mapWords(foldText));
  const identicalPairs = pairs.filter(([i, j]) => words[0][i] === words[1][j]);
  const spans = SIDES.map((side) => {
    const identicalIndices = new Set(identicalPairs.map((pair) => pair[side]));
    const toCodePointOffset = (offset) => [...texts[side].slice(0, offset)].length;
    return tokens[side]
      .filter((_, wordIndex) => !identicalIndices.has(wordIndex))
      .map(({ 0: word, index }) => [toCodePointOffset(index), toCodePointOffset(index + word.length)]);
  });
  const fitsDiagram = words.every(({ length }) => length > 0 && length <= data.maxDiagramWords);
  return fitsDiagram ? { spans, words, pairs, transposed: [] } : { spans };
}
