// A tab that is a list beside the detail of its current row.

import { fill, h, scrolling } from "./dom.js";
import { enqueue } from "./keyboard.js";
import { List } from "./list.js";
import { idNumber } from "./words.js";

/**
 * A subclass gives `recount()`, `fetch(start, size)`, `row(row)`, `heading()`, `load(index)` and
 * `detail(sheet)`. Its commands are methods of `this.does`.
 */
export class Pane {
  sheet = null; // what the detail shows
  #loading = Promise.resolve();
  #drawn = "";
  #drawnRow = 0;

  constructor(shell, name, label) {
    this.shell = shell;
    this.list = new List({
      name,
      label,
      fetch: (start, size) => this.fetch(start, size),
      draw: (row) => this.row(row),
      chosen: (index) => enqueue(() => this.go(index)),
      failed: (error) => shell.complain(error),
    });
    this.title = h("div.list-heading");
    this.side = h("div.side", this.title, this.list.element);
    this.reading = h("section.detail", { tabindex: 0, "aria-label": "Detail" });
    this.element = h(`div.pane.${name}`, this.side, this.reading);
    const by = (rows) => this.go(this.list.cursor + rows);
    this.does = {
      down: () => by(this.list.away ? 0 : 1),
      up: () => by(-1),
      pageDown: () => by(this.list.pageSize),
      pageUp: () => by(-this.list.pageSize),
      first: () => this.go(0),
      last: () => this.go(Infinity),
      zoom: () => (this.element.classList.toggle("zoomed"), this.focus()),
      ...scrolling(this.reading),
    };
  }

  focus() {
    (this.element.classList.contains("zoomed") ? this.reading : this.list.element).focus({ preventScroll: true });
  }

  offers() {
    return true;
  }

  /** The id of what the detail shows. A click acts on that, or on nothing. */
  get shown() {
    return (this.sheet?.row ?? this.sheet?.card?.memory)?.id;
  }

  async enter() {
    this.list.scrollBack();
    await this.refresh();
  }

  /** Read the store again, and then move to the row that `to()` gives. */
  async refresh(to) {
    const count = await this.recount();
    if (!to) await this.follow?.(count);
    this.list.reset(count);
    fill(this.title, this.heading());
    // With no row and no filter to clear, the list would only be a blank column.
    this.element.classList.toggle("bare", !this.list.count && !this.title.querySelector("button"));
    if (to) this.list.moveTo(to());
    await Promise.all([this.list.show(), this.redraw()]);
  }

  /** Moving does not wait for the detail, so that holding a key scrolls at full speed. */
  go(index) {
    const { cursor: from, away } = this.list;
    this.list.moveTo(index);
    if (away || this.list.cursor !== from) this.redraw().catch((error) => this.shell.complain(error));
  }

  /** The sheet of the row under the cursor, once it is on the screen. */
  async current() {
    await this.#loading;
    return this.sheet;
  }

  redraw() {
    const loading = this.load(this.list.cursor).then((sheet) => {
      if (loading !== this.#loading) return;
      this.sheet = sheet;
      this.#draw(sheet);
      this.shell.showActions();
    });
    this.#loading = loading;
    return loading;
  }

  #draw(sheet) {
    // An event that changes nothing here must not disturb a selection or a scroll.
    const drawn = JSON.stringify(sheet);
    if (drawn === this.#drawn) return;
    this.#drawn = drawn;
    fill(this.reading, this.detail(sheet));
    if (this.#drawnRow !== this.list.cursor) this.reading.scrollTop = 0;
    this.#drawnRow = this.list.cursor;
  }
}

/** A list by falling id, whose rows shift as others change the store. The selection follows the id, not the row. */
export class LatestFirstPane extends Pane {
  /** A kept selection is not looked up by its index, since the rows may have shifted again. */
  async idAt(index) {
    return this.list.kept ? this.shown : (await this.list.row(index))?.id;
  }

  /** What has left the list stays in the detail, with no row selected, so that no key hits its neighbour. */
  async follow(count) {
    await this.current().catch(() => {});
    const { list, shown } = this;
    if (!shown) return;
    let [low, high] = [0, count];
    // New rows arrive at the top, so the first guess is nearly always right.
    for (let at = Math.max(0, Math.min(list.cursor + count - list.count, count - 1)); low < high; at = (low + high) >> 1) {
      const [row] = await this.fetch(at, 1);
      if (row?.id === shown) return list.keepInPlace(at, count);
      if (row && idNumber(row.id) > idNumber(shown)) low = at + 1;
      else high = at;
    }
    list.keepInPlace(low, count);
    list.away = true;
  }
}
