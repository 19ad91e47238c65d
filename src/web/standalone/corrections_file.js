// The corrections file that the page downloads, and the command that regenerates the page with it.

const FNV_OFFSET_BASIS = 0x811c9dc5;
const FNV_PRIME = 0x01000193;
const COMMAND_TEMPLATE = $("#command").textContent;

/**
 * Return the { name, text } of a file of `rows`, sorted by the columns of `header`.
 *
 * A browser renames a download whose name is taken, so a fixed name would denote the oldest file.
 * The name therefore has the row count and a hash of the text.
 */
function buildCorrectionsFile(header, rows, namePrefix = "") {
  const collator = new Intl.Collator("en", { numeric: true });
  const compareRows = (a, b) =>
    header.reduce((order, column) => order || collator.compare(a[column] ?? "", b[column] ?? ""), 0);
  const text = formatDelimitedTable(header, rows.toSorted(compareRows), "\t");
  const suffix = rows.length || data.decisions.length ? `-${rows.length}-${hashText(text)}` : "";
  return { name: namePrefix + data.correctionsFileName.replace(/(?=\.tsv$)/, suffix), text };
}

function formatRebuildCommand(fileName) {
  const start = COMMAND_TEMPLATE.lastIndexOf(" --corrections ");
  return COMMAND_TEMPLATE.slice(0, start) + COMMAND_TEMPLATE.slice(start).replace(data.correctionsFileName, fileName);
}

/** Return the 32-bit FNV-1a hash of the UTF-16 code units of `text`, in base 36. */
function hashText(text) {
  let hash = FNV_OFFSET_BASIS;
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), FNV_PRIME);
  return (hash >>> 0).toString(36);
}
