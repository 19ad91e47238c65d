// Behaviour shared by all pages: filter autocompletion, filter reset, and the synopsis scroll position.
"use strict";

/** Fill the input's datalist with the names of the terms that match what has been typed. */
function enableAutocomplete(input) {
  let abortController;
  input.addEventListener("input", async () => {
    abortController?.abort();
    abortController = new AbortController();
    const query = input.value.trim();
    if (!query) return input.list.replaceChildren();
    try {
      const url = `${input.list.dataset.source}&q=${encodeURIComponent(query)}`;
      const response = await fetch(url, { signal: abortController.signal });
      const { rows } = await response.json();
      input.list.replaceChildren(...rows.map((row) => new Option("", row.label)));
    } catch {
      // A later keystroke aborted this request.
    }
  });
}

/**
 * Reset the filter fields of a page restored from the back/forward cache. The cache keeps the
 * values that were typed before leaving, which do not apply to the page's results.
 */
function resetRestoredFilters(event) {
  if (!event.persisted) return;
  for (const input of document.querySelectorAll(".filters input")) {
    input.value = input.defaultValue;
    input.checked = input.defaultChecked;
  }
}

/** Scroll a table of several poems to the first line of the first poem, where the reader came from. */
function scrollToFirstPoem() {
  const firstCell = document.querySelector(".multi-poem td:first-child:not(:empty)");
  if (!firstCell) return;
  const container = firstCell.closest(".scroll-container");
  const offset = firstCell.getBoundingClientRect().top - container.getBoundingClientRect().top;
  container.scrollTop += offset - firstCell.closest("table").tHead.offsetHeight;
}

document.querySelectorAll("input[list]").forEach(enableAutocomplete);
addEventListener("pageshow", resetRestoredFilters);
scrollToFirstPoem();
