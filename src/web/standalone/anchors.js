// Anchors identify a line or a word by its text and its context, so that they survive edits
// elsewhere in the witness. This must agree with align/correction_anchors.py.
//
// An anchor is { witness, text, before, after, repeat }. `repeat` is "2 of 3" if the text occurs
// three times in the same context, and otherwise empty. Browsers store these keys, in this order.

const ANCHOR_COLUMNS = ["text", "before", "after", "repeat"].flatMap((name) => [`${name}_a`, `${name}_b`]);

/** Return `fields` with `_a` or `_b`, according to `side`, appended to each key. */
const addSideSuffix = (fields, side) =>
  Object.fromEntries(Object.entries(fields).map(([name, value]) => [`${name}_${side}`, value]));

const normalizeQuote = (text) =>
  [...text.trim().replace(/\s+/g, " ")].slice(0, data.maxQuoteLength).join("").trim();

/** Converts between anchors and indices into `texts`, the lines or words of one witness. */
class AnchorIndex {
  #witnessId;
  #texts;
  #contextSize; // The number of texts that are quoted on each side.
  #indicesByText;
  #indicesByContext;
  #indicesByTextAndContext = new Map();

  constructor(witnessId, texts, contextSize) {
    this.#witnessId = witnessId;
    this.#texts = texts;
    this.#contextSize = contextSize;
  }

  /** Return the anchor of the text at `index`. */
  getAnchor(index) {
    const text = normalizeQuote(this.#texts[index]);
    const [before, after] = this.#getContext(index);
    const occurrences = this.#findOccurrences(text, [before, after]);
    const repeat = occurrences.length > 1 ? `${occurrences.indexOf(index) + 1} of ${occurrences.length}` : "";
    return { witness: this.#witnessId, text, before, after, repeat };
  }

  /** Return the only index at which all three quotations match or, if there is none, two do. */
  findIndex({ text, before, after, repeat }) {
    const exactMatches = this.#findOccurrences(text, [before, after]);
    if (repeat) {
      const [ordinal, expectedCount] = repeat.split(" of ").map(Number);
      return exactMatches.length === expectedCount ? exactMatches[ordinal - 1] : undefined;
    }
    let matches = exactMatches;
    if (!matches.length) matches = this.#findEditedText(text, [before, after]);
    if (!matches.length) matches = this.#findInEditedContext(text, [before, after]);
    return matches.length === 1 ? matches[0] : undefined;
  }

  #findEditedText(text, context) {
    this.#indicesByContext ??= Map.groupBy(this.#texts.keys(), (index) => this.#getContext(index).join("\n"));
    return (this.#indicesByContext.get(context.join("\n")) ?? []).filter((index) => {
      const [quoted, current] = [[...text], [...normalizeQuote(this.#texts[index])]];
      return 2 * findLcsPairs(quoted, current).length >= data.minEditedSimilarity * (quoted.length + current.length);
    });
  }

  #findInEditedContext(text, context) {
    const indices = this.#indicesByText.get(text) ?? [];
    return indices.filter((index) => this.#getContext(index).some((quotation, side) => quotation === context[side]));
  }

  #getContext(index) {
    const quoteRange = (start, end) =>
      normalizeQuote(this.#texts.slice(Math.max(start, 0), end).map(normalizeQuote).join(" "));
    return [quoteRange(index - this.#contextSize, index), quoteRange(index + 1, index + 1 + this.#contextSize)];
  }

  #findOccurrences(text, context) {
    this.#indicesByText ??= Map.groupBy(this.#texts.keys(), (index) => normalizeQuote(this.#texts[index]));
    if (!this.#indicesByTextAndContext.has(text)) {
      const indices = this.#indicesByText.get(text) ?? [];
      this.#indicesByTextAndContext.set(text, Map.groupBy(indices, (index) => this.#getContext(index).join("\n")));
    }
    return this.#indicesByTextAndContext.get(text).get(context.join("\n")) ?? [];
  }
}
