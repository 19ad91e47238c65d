// JSON items in localStorage, which stay in memory if the browser rejects them.

/** The items whose localStorage keys start with `prefix`. An item with `takenUp` may be evicted. */
class ItemStorage {
  items = new Map(); // By key, without the prefix.
  #prefix;
  #memoryOnlyKeys = new Set();

  constructor(prefix) {
    this.#prefix = prefix;
    this.load();
  }

  /** Whether leaving the page would lose an item. */
  get hasMemoryOnlyItems() {
    return this.#memoryOnlyKeys.size > 0;
  }

  /** Read the items again, to include the changes of other tabs. */
  load() {
    const memoryOnlyItems = [...this.#memoryOnlyKeys].map((key) => [key, this.items.get(key)]);
    const storedItems = [];
    try {
      for (const storageKey of Object.keys(localStorage)) {
        if (!storageKey.startsWith(this.#prefix)) continue;
        storedItems.push([storageKey.slice(this.#prefix.length), JSON.parse(localStorage.getItem(storageKey))]);
      }
    } catch {
      // localStorage is unavailable, so the items exist only in memory.
    }
    this.items = new Map([...storedItems, ...memoryOnlyItems]);
  }

  /** Store an item if there is room, and return whether there was. */
  trySet(key, item) {
    try {
      localStorage.setItem(this.#prefix + key, JSON.stringify(item));
    } catch {
      return false;
    }
    this.items.set(key, item);
    this.#memoryOnlyKeys.delete(key);
    return true;
  }

  /** Store an item: after evicting others if the quota is exceeded, and in memory as a last resort. */
  set(key, item) {
    if (this.trySet(key, item)) return;
    for (const [otherKey, { takenUp }] of this.items) {
      if (takenUp) this.delete(otherKey);
    }
    if (this.trySet(key, item)) return;
    this.items.set(key, item);
    this.#memoryOnlyKeys.add(key);
  }

  delete(key) {
    this.items.delete(key);
    this.#memoryOnlyKeys.delete(key);
    try {
      localStorage.removeItem(this.#prefix + key);
    } catch {
      // localStorage is unavailable, so it does not have the item.
    }
  }
}
