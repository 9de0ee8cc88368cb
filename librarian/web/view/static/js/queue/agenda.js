// Which proposals are listed, and what the operator has picked in them.
// The list is fixed when it is drawn up: a decided proposal keeps its row, and a new one gets none.

import { view } from "../api.js";

export class Agenda {
  where = {}; // show, action, scope, text
  name = "";
  ids = null;
  waiting = []; // the listed ones that still match the filter
  unlisted = [];
  choices = new Map();

  get filtered() {
    return Object.values(this.where).some(Boolean);
  }

  /** The next `reread` draws up a new list. */
  start(where) {
    this.where = where;
    this.ids = null;
  }

  async reread() {
    const { ids: matching, opening, name, whole_name: wholeName } = await view("queue/listing", this.where);
    if (!this.ids?.length) [this.ids, this.name] = [opening, name];
    const [listed, pending] = [new Set(this.ids), new Set(matching)];
    this.waiting = this.ids.filter((id) => pending.has(id));
    this.unlisted = matching.filter((id) => !listed.has(id));
    if (!this.unlisted.length) this.name = wholeName;
  }

  /** The row of the next proposal to decide, or else the one past the last. */
  nextWaiting(after) {
    const waiting = new Set(this.waiting);
    const row = this.ids.findIndex((id, index) => index > after && waiting.has(id));
    return row < 0 ? this.ids.length : row;
  }

  choice(id) {
    const { keep, drop } = this.choices.get(id) ?? {};
    return { keep, drop };
  }
}
