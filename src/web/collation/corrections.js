// The editor's decisions, as the browser stores them and as collation/corrections_file.py reads them.
//
// A word key is the string "WITNESS WORD_INDEX". The subjects of decisions and their values are:
//   KEY               a move: "join KEY" or "apart KEY" (see moves.js)
//   reading KEY KEY   "spelling" or "variant"; the second word index is -1 for an empty cell
//   merge KEY KEY     "merge"
//   split KEY         "split"
//   lemma KEY         the index of the chosen witness, as a string

const MIN_RELATED_BIGRAM_FRACTION = 0.5;

const formatWordKey = (witness, wordIndex) => `${witness} ${wordIndex}`;
/** Return [witness, wordIndex] for a word key, or for the word that a target or an extra row's id names. */
const parseWordKey = (key) => key.split(" ").slice(-2).map(Number);
const getCellKey = (row, witness) => formatWordKey(witness, getWordIndex(row, witness));
const getTargetKind = (target) => target.split(" ")[0];
const getTopic = (subject) => subject.match(/^[a-z]+/)?.[0] ?? "move";
const getSubjectKeys = (subject) => subject.match(/\d+ -?\d+/g);

function getWordRow(wordKey) {
  const [witness, wordIndex] = parseWordKey(wordKey);
  return table.wordRows[witness][wordIndex];
}

/** Return the anchor of a word. That of an empty cell has only the witness. */
function getWordAnchor(wordKey) {
  const [witness, wordIndex] = parseWordKey(wordKey);
  return wordIndex < 0 ? { witness: witnesses[witness].id } : witnesses[witness].anchors.getAnchor(wordIndex);
}

/** Return the index of the witness `name`, or -1. A manuscript's name means its last hand. */
const findWitnessIndex = (name) => witnesses.findLastIndex(({ id, manuscript }) => id === name || manuscript === name);

/** Return the key of the word or empty cell that `anchor` identifies, or undefined. */
function resolveWordAnchor(anchor) {
  const witness = findWitnessIndex(anchor.witness);
  if (witness < 0) return undefined;
  const wordIndex = "text" in anchor ? witnesses[witness].anchors.findIndex(anchor) : -1;
  return wordIndex === undefined ? undefined : formatWordKey(witness, wordIndex);
}

/** Return whether a witness still has much of the text that `anchor` quotes, so is a version of it. */
function isAnchorRelated({ witness: name, before, text, after }) {
  const witnessText = data.witnesses[findWitnessIndex(name)]?.text ?? "";
  const words = `${before} ${text} ${after}`.trim().split(" ");
  const bigrams = words.slice(1).map((word, index) => `${words[index]} ${word}`);
  const foundCount = bigrams.filter((bigram) => witnessText.includes(bigram)).length;
  return foundCount > 0 && foundCount >= MIN_RELATED_BIGRAM_FRACTION * bigrams.length;
}

/** Return the stored form of a decision: [anchor, target] for a move, and otherwise [[topic, ...anchors], value]. */
function serializeDecision(subject, value) {
  const topic = getTopic(subject);
  if (topic === "move") return [getWordAnchor(subject), value && [getTargetKind(value), getWordAnchor(value)]];
  return [
    [topic, ...getSubjectKeys(subject).map(getWordAnchor)],
    value && topic === "lemma" ? witnesses[value].id : value,
  ];
}

function deserializeDecision(key, value) {
  const [topic, ...anchors] = Array.isArray(key) ? key : ["move", key];
  const wordKeys = anchors.map(resolveWordAnchor);
  if (wordKeys.includes(undefined)) return undefined;
  const subject = topic === "move" ? wordKeys[0] : [topic, ...wordKeys].join(" ");
  if (value && topic === "move") {
    const targetKey = resolveWordAnchor(value[1]);
    return targetKey && [subject, `${value[0]} ${targetKey}`];
  }
  if (value && topic === "lemma")
    return findWitnessIndex(value) < 0 ? undefined : [subject, String(findWitnessIndex(value))];
  return [subject, value];
}

function buildCorrectionRow(subject, value) {
  const topic = getTopic(subject);
  let [keyA, keyB] = getSubjectKeys(subject);
  if (topic === "move" && value !== `apart ${subject}`) keyB = value;
  if (topic === "lemma") keyB = formatWordKey(value, -1);
  const buildFields = (key, side) =>
    addSideSuffix({ word: parseWordKey(key)[1] + 1 || "", ...getWordAnchor(key) }, side);
  const decision = topic === "lemma" ? topic : getTargetKind(value);
  return { decision, ...buildFields(keyA, "a"), ...(keyB && buildFields(keyB, "b")) };
}

function decodeEmbeddedDecision(fields) {
  if (fields.length === 2) return fields;
  const [witness, wordIndex, targetWitness, targetWordIndex, isApart] = fields;
  return [
    formatWordKey(witness, wordIndex),
    `${isApart ? "apart" : "join"} ${formatWordKey(targetWitness, targetWordIndex)}`,
  ];
}

const decisionStore = new DecisionStore({
  kind: "word",
  embeddedDecisions: new Map(data.decisions.map(decodeEmbeddedDecision)),
  header: ["witness_a", "word_a", "decision", "witness_b", "word_b", ...ANCHOR_COLUMNS],
  serialize: serializeDecision,
  deserialize: deserializeDecision,
  buildRow: buildCorrectionRow,
  isRelated: (key) => isAnchorRelated(Array.isArray(key) ? key[1] : key),
  onChange: () => applyDecisions(),
});

/** Return the decisions on `topic` as { subject, value, keys, start, end }, with the rows that they span. */
function listDecisions(topic) {
  return [...decisionStore.decisions]
    .filter(([subject]) => getTopic(subject) === topic)
    .map(([subject, value]) => {
      const keys = getSubjectKeys(subject);
      const rows = (topic === "merge" ? keys : [keys[0]]).map(getWordRow);
      return { subject, value, keys, start: Math.min(...rows), end: Math.max(...rows) + 1 };
    });
}
