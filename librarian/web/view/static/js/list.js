// A list of any length that fetches and draws only the rows in sight.

import { fill, h } from "./dom.js";

const ROW_PIXELS = 58;
const PAGE = 40;

export class List {
  count = 0;
  cursor = 0;
  away = false; // what was selected has left the list, and the cursor only marks where it stood
  kept = false; // the selection followed its row here, and the operator has not moved it since
  #scrolled = 0;
  #pages = new Map(); // by page: a promise of its rows
  #rows = new Map(); // by index, as last fetched: they stay on show until newer ones arrive

  /** `fetch(start, size)` gives rows, `draw(row)` gives a row's contents, and `chosen(index)` hears clicks. */
  constructor({ name, label, fetch, draw, chosen, failed }) {
    Object.assign(this, { name, fetch, draw, chosen, failed });
    this.track = h("div.track", { vars: { row: `${ROW_PIXELS}px` } });
    const onscroll = () => {
      if (this.element.clientHeight) this.#scrolled = this.element.scrollTop;
      this.show().catch(failed);
    };
    this.element = h("div.list", { role: "listbox", "aria-label": label, tabindex: 0, onscroll }, this.track);
    new ResizeObserver(() => this.element.isConnected && onscroll()).observe(this.element);
  }

  get pageSize() {
    return Math.max(1, Math.floor(this.element.clientHeight / ROW_PIXELS) - 1);
  }

  /** The rows may have changed. */
  reset(count) {
    this.count = count;
    this.cursor = Math.max(0, Math.min(this.cursor, count - 1));
    this.#pages = new Map();
    this.track.style.setProperty("--count", count);
  }

  /** An element that leaves the page forgets how far it was scrolled. */
  scrollBack() {
    this.element.scrollTop = this.#scrolled;
  }

  /** The selected row has a new index. Unless the list is at its top, it stays where it is on the screen. */
  keepInPlace(index, count) {
    this.track.style.setProperty("--count", count);
    if (this.element.scrollTop) this.element.scrollTop += (index - this.cursor) * ROW_PIXELS;
    [this.cursor, this.away, this.kept] = [index, false, true];
  }

  moveTo(index) {
    this.away = this.kept = false;
    this.cursor = Math.max(0, Math.min(index, this.count - 1));
    const { scrollTop, clientHeight } = this.element;
    const top = this.cursor * ROW_PIXELS;
    this.element.scrollTop = Math.min(top, Math.max(scrollTop, top + 2 * ROW_PIXELS - clientHeight));
    this.#scrolled = this.element.scrollTop;
    this.#paint();
  }

  async row(index) {
    return index < this.count ? (await this.#page(Math.floor(index / PAGE)))[index % PAGE] : undefined;
  }

  async show() {
    const [first, stop] = this.#inSight();
    const wanted = [];
    for (let page = Math.floor(first / PAGE); page * PAGE < stop; page++) wanted.push(this.#page(page));
    await Promise.all(wanted);
    this.#paint();
  }

  #page(number) {
    const pages = this.#pages;
    if (!pages.has(number)) {
      const arrived = (rows) => {
        if (pages === this.#pages) rows.forEach((row, at) => this.#rows.set(number * PAGE + at, row));
        return rows;
      };
      const forget = (error) => {
        pages.delete(number);
        throw error;
      };
      pages.set(number, this.fetch(number * PAGE, PAGE).then(arrived, forget));
    }
    return pages.get(number);
  }

  #inSight() {
    const first = Math.max(0, Math.floor(this.element.scrollTop / ROW_PIXELS) - 2);
    return [first, Math.min(this.count, first + this.pageSize + 7)];
  }

  #paint() {
    const [first, stop] = this.#inSight();
    const rows = [];
    for (let index = first; index < stop; index++) {
      const attributes = {
        role: "option",
        id: `${this.name}-row-${index}`,
        "aria-selected": String(index === this.cursor && !this.away),
        "aria-posinset": index + 1,
        "aria-setsize": this.count,
        vars: { index },
        // Not a click, which is lost if the row is repainted between press and release.
        onmousedown: (event) => (event.preventDefault(), this.element.focus(), this.chosen(index)),
      };
      rows.push(h("div.row", attributes, this.#rows.has(index) && this.draw(this.#rows.get(index))));
    }
    fill(this.track, rows);
    if (this.count && !this.away) this.element.setAttribute("aria-activedescendant", `${this.name}-row-${this.cursor}`);
    else this.element.removeAttribute("aria-activedescendant");
  }
}
