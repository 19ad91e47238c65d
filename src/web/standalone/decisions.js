// An editor's decisions: those embedded in the page, overridden by the newer ones that the browser has.
//
// Each decision is a separate localStorage item, so that two tabs cannot overwrite each other. Its
// key consists of anchors rather than indices, so that it survives a new alignment and edits
// elsewhere in a witness. A page also stores its embedded decisions, so that older tabs get them.
//
// A page cannot tell an outdated file from one in which a row was deleted. So a saved item applies
// until a file has a value for it that the browser has never had, or until the editor discards it.
//
// The fields of an item are a stored format:
//   value      the serialized decision, or "null" if it was reverted
//   replaced   the value in the newest known file at the time of the decision
//   earlier    the other values that the decision has had
//   time       when it was made, in milliseconds since 1970
//   saved      { value, over, file }: the value last saved, the page's `decisionsDigest` then, and the download's name
//   takenUp    whether a page has been generated with the value
//   row        the decision's row in a corrections file
//   page       the path and query of the page on which the decision was made
//   dismissed  the pages on which the editor dismissed the notice that the item does not match

/** `decisions` maps each subject (a word, or a pair of lines) to its value, in the page's own encoding. */
class DecisionStore {
  decisions = new Map();
  unsavedSubjects = new Set(); // The subjects whose decisions are not in the last file that was saved here.
  missingSubjects = new Set(); // Those whose saved decisions are not embedded in the page.
  embeddedDecisions;

  #options;
  #storage;
  #decodeCache = new Map();
  #keysBySubject = new Map(); // The items that match this page, newest first. An edit can give a subject two.
  #orphanKeys = []; // Unsaved items about these witnesses whose anchors no longer match them.
  #file; // The file that saving would download.
  #synchronizationTimer;
  #pagePath = location.pathname + location.search;

  /**
   * @param {object} options
   * @param {string} options.kind The namespace of the page's items in localStorage.
   * @param {Map} options.embeddedDecisions The decisions embedded in the page. Their values are strings.
   * @param {string[]} options.header The columns of the corrections file.
   * @param {Function} options.serialize Convert (subject, value) to a JSON-serializable [key, value] of anchors.
   * @param {Function} options.deserialize The inverse, which returns undefined if the anchors do not match.
   * @param {Function} options.buildRow Convert (subject, value) to a row, keyed by the names in `header`.
   * @param {Function} options.isRelated Whether a serialized key that does not match is about these witnesses.
   * @param {Function} options.onChange Called after the decisions change, in this tab or another.
   */
  constructor(options) {
    this.#options = options;
    this.#storage = new ItemStorage(`mouvance ${options.kind} `);
    this.embeddedDecisions = options.embeddedDecisions;
    this.#matchItems();
    this.#storeEmbeddedDecisions();
    this.#mergeDecisions();
    addEventListener("storage", () => this.#scheduleSynchronization());
    addEventListener("pageshow", ({ persisted }) => persisted && this.#synchronize());
    addEventListener("beforeunload", (event) => {
      if (this.#storage.hasMemoryOnlyItems && this.unsavedSubjects.size) event.preventDefault();
    });
    const actions = {
      "#save": this.#saveDecisions,
      "#save-orphans": this.#saveOrphans,
      "#dismiss-orphans": this.#dismissOrphans,
      "#discard-missing": this.#discardMissingDecisions,
    };
    for (const [selector, action] of Object.entries(actions)) {
      $(selector).addEventListener("click", () => this.#updateItems(action.bind(this)));
    }
  }

  /** Apply `changes`, a list of [subject, value]. The value `null` reverts a decision. */
  applyChanges(changes) {
    this.#updateItems(() => {
      for (const [subject, value] of new Map(changes)) {
        const row = value === null ? null : this.#options.buildRow(subject, value);
        const [key, item] = this.#createItem(subject, value);
        this.#replaceItems(subject, key, { ...item, row });
      }
    });
  }

  /** Run `update` on the current items of all tabs, and display the result. */
  #updateItems(update) {
    this.#mergeDecisions();
    update();
    this.#synchronize();
  }

  #synchronize() {
    this.#mergeDecisions();
    this.#options.onChange();
  }

  /** Synchronize once after a series of events, since another tab can write thousands of items. */
  #scheduleSynchronization() {
    clearTimeout(this.#synchronizationTimer);
    this.#synchronizationTimer = setTimeout(() => this.#synchronize());
  }

  /** Return the [subject, value] of a stored key and value, or [] if their anchors do not match. */
  #decode(key, value) {
    const cacheKey = `${key} ${value}`;
    if (!this.#decodeCache.has(cacheKey)) {
      this.#decodeCache.set(cacheKey, this.#options.deserialize(JSON.parse(key), JSON.parse(value)) ?? []);
    }
    return this.#decodeCache.get(cacheKey);
  }

  #encode(subject, value) {
    return this.#options.serialize(subject, value).map((part) => JSON.stringify(part));
  }

  #getEmbeddedValue(subject) {
    return this.embeddedDecisions.get(subject) ?? null;
  }

  /** Return the [key, item] of the newest item about `subject`, or []. */
  #getItem(subject) {
    const [key] = this.#keysBySubject.get(subject) ?? [];
    return this.#storage.items.has(key) ? [key, this.#storage.items.get(key)] : [];
  }

  /** Return the value in the newest known file: one that this page saved, or the one it was generated with. */
  #getFileValue(subject) {
    const [key, item] = this.#getItem(subject);
    const isSavedHere = item?.saved?.over === data.decisionsDigest;
    return isSavedHere ? (this.#decode(key, item.saved.value)[1] ?? null) : this.#getEmbeddedValue(subject);
  }

  /** Return the [key, item] of a new decision, which inherits the history of the subject's item. */
  #createItem(subject, decision) {
    const [key, value] = this.#encode(subject, decision);
    const [, previous] = this.#getItem(subject);
    const [, replaced] = this.#encode(subject, this.#getFileValue(subject));
    const earlier = previous ? [...new Set(listValues(previous))] : [];
    return [key, { value, replaced, earlier, time: Date.now(), saved: previous?.saved, page: this.#pagePath }];
  }

  /** Return the [key, item] that records the subject's embedded value as its saved decision. */
  #createEmbeddedItem(subject) {
    const [key, item] = this.#createItem(subject, this.#getEmbeddedValue(subject));
    return [key, { ...item, saved: { value: item.value, over: data.decisionsDigest }, takenUp: true }];
  }

  #replaceItems(subject, key, item) {
    for (const otherKey of this.#keysBySubject.get(subject) ?? []) {
      if (otherKey !== key) this.#storage.delete(otherKey);
    }
    this.#storage.set(key, item);
  }

  /** Return whether the page's file has a value for `subject` that is newer than its item. */
  #isSuperseded(subject) {
    const [key, item] = this.#getItem(subject);
    const embeddedValue = this.#getEmbeddedValue(subject);
    const isKnownValue = listValues(item).some((value) => this.#decode(key, value)[1] === embeddedValue);
    return isSaved(item) && embeddedValue !== null && !isKnownValue;
  }

  #storeEmbeddedDecisions() {
    for (const [subject, value] of this.embeddedDecisions) {
      const [key, item] = this.#getItem(subject);
      const isIncorporated = item && !item.takenUp && this.#decode(key, item.value)[1] === value;
      const isNew = !item || isIncorporated || this.#isSuperseded(subject);
      if (isNew && !this.#storage.trySet(...this.#createEmbeddedItem(subject))) return;
    }
  }

  /** Read the stored items, and divide them into those that match this page and the orphans. */
  #matchItems() {
    this.#storage.load();
    const entries = [...this.#storage.items].sort(([, a], [, b]) => (b.time ?? 0) - (a.time ?? 0));
    const keys = entries.map(([key]) => key);
    this.#keysBySubject = Map.groupBy(keys, (key, index) => this.#decode(key, entries[index][1].value)[0]);
    this.#orphanKeys = (this.#keysBySubject.get(undefined) ?? []).filter((key) => {
      const item = this.#storage.items.get(key);
      if (!item.row || isSaved(item) || item.dismissed?.includes(this.#pagePath)) return false;
      return item.page === this.#pagePath || this.#options.isRelated(JSON.parse(key));
    });
    this.#keysBySubject.delete(undefined);
  }

  /** Recompute `decisions` and `unsavedSubjects` from the embedded decisions and the stored items. */
  #mergeDecisions() {
    this.#matchItems();
    this.decisions = new Map(this.embeddedDecisions);
    this.unsavedSubjects = new Set();
    this.missingSubjects = new Set();
    const subjects = this.#listActiveSubjects();
    for (const subject of subjects) {
      const [key, item] = this.#getItem(subject);
      const [, value] = this.#decode(key, item.value);
      if (value === null) this.decisions.delete(subject);
      else this.decisions.set(subject, value);
      if (value !== this.#getFileValue(subject)) this.unsavedSubjects.add(subject);
      if (isSaved(item) && value !== this.#getEmbeddedValue(subject)) this.missingSubjects.add(subject);
    }
    const rows = [...this.decisions].map((decision) => this.#options.buildRow(...decision));
    this.#file = buildCorrectionsFile(this.#options.header, rows);
    const isFileSaved = subjects.some((subject) => this.#getItem(subject)[1].saved?.file === this.#file.name);
    if (isFileSaved) this.unsavedSubjects.clear();
    this.#updateControls(isFileSaved);
  }

  #listActiveSubjects() {
    return [...this.#keysBySubject.keys()].filter((subject) => !this.#isSuperseded(subject));
  }

  #updateControls(isFileSaved) {
    const [totalCount, unsavedCount] = [this.decisions.size, this.unsavedSubjects.size];
    const totalLabel = totalCount ? ` (${totalCount})` : "";
    const unsavedLabel = unsavedCount ? ` · ${unsavedCount} unsaved` : "";
    $("#save").textContent = `Save corrections${totalLabel}${unsavedLabel}`;
    $("#save").disabled = !totalCount && !unsavedCount && !this.missingSubjects.size;
    $("#save").classList.toggle("primary", unsavedCount > 0);
    for (const element of $$("#command, #missing-warning code")) element.textContent = formatRebuildCommand(this.#file.name);
    $("#missing-warning").hidden = !this.missingSubjects.size;
    $("#missing-warning span").textContent =
      `This page was generated without ${formatCount(this.missingSubjects.size, "saved decision")}. ` +
      `To regenerate it, ${isFileSaved ? "run" : "save your corrections and run"}`;
    $("#orphan-warning").hidden = !this.#orphanKeys.length;
    $("#orphan-warning span").textContent =
      `Unsaved decisions that were made on another version of the texts and do not match this one: ${this.#orphanKeys.length}.`;
  }

  #saveDecisions() {
    this.#downloadAndMarkSaved(this.#file, this.#listActiveSubjects().map((subject) => this.#getItem(subject)[0]));
  }

  #saveOrphans() {
    const rows = this.#orphanKeys.map((key) => this.#storage.items.get(key).row);
    this.#downloadAndMarkSaved(buildCorrectionsFile(this.#options.header, rows, "earlier-"), this.#orphanKeys);
  }

  #downloadAndMarkSaved(file, keys) {
    downloadFile(file.name, file.text);
    for (const [key, item] of keys.map((key) => [key, this.#storage.items.get(key)])) {
      this.#storage.set(key, { ...item, saved: { value: item.value, over: data.decisionsDigest, file: file.name } });
    }
  }

  #dismissOrphans() {
    for (const key of this.#orphanKeys) {
      const item = this.#storage.items.get(key);
      this.#storage.set(key, { ...item, dismissed: [...(item.dismissed ?? []), this.#pagePath] });
    }
  }

  #discardMissingDecisions() {
    for (const subject of this.missingSubjects) this.#replaceItems(subject, ...this.#createEmbeddedItem(subject));
  }
}

const isSaved = (item) => item.saved?.value === item.value;
const listValues = (item) => [item.value, item.replaced, ...(item.earlier ?? [])];
