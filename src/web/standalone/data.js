// Decoding of the data that bundle.py embeds in the page, and export of tables as downloads.

const OBJECT_URL_LIFETIME_MS = 60_000;
// A cell that a spreadsheet would run as a formula. As in the command's own tables, it is escaped
// with a leading apostrophe.
const FORMULA_PATTERN = /^'*\s*(?:=|(?!-[\d.]+$)[-+@][^\p{L}\p{N}_]*[\p{L}\p{N}_])/u;

function decodeBase64(base64) {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = binary.charCodeAt(index);
  return bytes;
}

const compressedData = new Blob([decodeBase64($("#data").textContent)]).stream();
const data = await new Response(compressedData.pipeThrough(new DecompressionStream("gzip"))).json();

function downloadFile(fileName, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  createElement("a", { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), OBJECT_URL_LIFETIME_MS);
}

/** Return `records`, which are objects keyed by the names in `header`, as CSV or TSV text. */
function formatDelimitedTable(header, records, separator) {
  const formatCell = (value) => {
    const text = FORMULA_PATTERN.test(value) ? `'${value}` : String(value ?? "");
    const needsQuotes = /["\r\n]/.test(text) || text.includes(separator);
    return needsQuotes ? `"${text.replaceAll('"', '""')}"` : text;
  };
  const rows = [header, ...records.map((record) => header.map((name) => record[name]))];
  return rows.map((row) => `${row.map(formatCell).join(separator)}\n`).join("");
}
