// Search for words, or for a line by the edition's label.

const MAX_MARGIN_LABEL_LENGTH = 10;
const UNSPACED_SCRIPT_PATTERN = /\p{sc=Han}|\p{sc=Hiragana}|\p{sc=Katakana}|\p{sc=Thai}/u;

/** Return `text` without the spelling differences that the aligner ignores. */
const foldText = (text) => [...text.normalize("NFC")].map(foldCharacter).join("");

function foldCharacter(character) {
  if (/\s/.test(character)) return " ";
  if (character in data.characterFolds) return data.characterFolds[character];
  // The character occurs in no witness, so fall back on its base letter.
  const baseLetter = character.normalize("NFKD")[0].toLowerCase();
  return data.characterFolds[baseLetter] ?? (/\p{L}/u.test(baseLetter) ? baseLetter : "");
}

/** Remove the last part of `witnessId` from the start of `label`, so that A_12 becomes 12. */
function stripSiglum(witnessId, label) {
  const prefix = `${witnessId.split("_").at(-1)}_`;
  return label.startsWith(prefix) ? label.slice(prefix.length) : label;
}

/** Shorten `label` for a margin. The end is kept, because it is what differs between nearby lines. */
const truncateLabel = (label) =>
  label.length > MAX_MARGIN_LABEL_LENGTH ? `…${label.slice(2 - MAX_MARGIN_LABEL_LENGTH)}` : label;

/** Return whether `label` equals `query`, optionally preceded by a siglum or a poem's id. */
function matchesLabel(label, query) {
  const [normalizedLabel, normalizedQuery] = [label, query].map((text) =>
    text.toLowerCase().replaceAll(",", ".").replace(/(?<!\d)0+(?=\d)/g, ""),
  );
  if (label === "" || !normalizedLabel.endsWith(normalizedQuery)) return false;
  const prefix = normalizedLabel.slice(0, normalizedLabel.length - normalizedQuery.length);
  if (prefix === "") return true;
  return /[_:\s]$|^\p{L}+[.-]?$/u.test(prefix) && /^$|\d/.test(normalizedQuery);
}

/** Return the folded concatenation of `texts`, and the offset of each text in it. */
function buildSearchIndex(texts) {
  const foldCache = new Map();
  const offsets = [];
  let length = 0;
  const pieces = texts.map((text) => {
    if (!foldCache.has(text)) foldCache.set(text, ` ${foldText(text)}`.replace(/ +/g, " ").trimEnd());
    const piece = foldCache.get(text);
    offsets.push(length);
    length += piece.length;
    return piece;
  });
  return { foldedText: pieces.join(""), offsets };
}

/**
 * Return a function from a query to the indices of the `texts` in which a match starts.
 *
 * A match starts at the start of a word, and may continue into the following texts.
 */
function createTextSearch(texts) {
  let searchIndex;
  return (query) => {
    const { foldedText, offsets } = (searchIndex ??= buildSearchIndex(texts));
    const foldedQuery = foldText(query).trim().replace(/ +/g, " ");
    if (!foldedQuery) return [];
    const pattern = UNSPACED_SCRIPT_PATTERN.test(foldedQuery) ? foldedQuery : ` ${foldedQuery}`;
    const textIndices = new Set();
    let textIndex = 0;
    for (let offset = foldedText.indexOf(pattern); offset >= 0; offset = foldedText.indexOf(pattern, offset + 1)) {
      while (offsets[textIndex + 1] <= offset) textIndex++;
      textIndices.add(textIndex);
    }
    return [...textIndices];
  };
}

/** Make the header's form step through `findMatches(query)` with `showMatch`. Shift-Enter steps back. */
function bindSearchForm(findMatches, showMatch) {
  const [form, input, output] = [$("#find"), $("#find input"), $("#find output")];
  let matches = null;
  let matchIndex = 0;
  const advanceMatch = (step) => {
    const query = input.value.trim();
    if (!query) return;
    matchIndex = matches ? (matchIndex + step + matches.length) % matches.length : 0;
    matches ??= findMatches(query);
    output.value = matches.length
      ? `${(matchIndex + 1).toLocaleString("en")} of ${matches.length.toLocaleString("en")}`
      : "Not found";
    if (matches.length) showMatch(matches[matchIndex]);
  };
  input.addEventListener("input", () => {
    matches = null;
    output.value = "";
  });
  input.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !event.shiftKey) return;
    event.preventDefault();
    advanceMatch(-1);
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    advanceMatch(1);
  });
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || !isShortcut(event)) return;
    event.preventDefault();
    input.select();
    input.focus();
  });
}
