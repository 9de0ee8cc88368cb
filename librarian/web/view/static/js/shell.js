// The frame around the tabs: which one shows, its buttons, the store's standing, and staying up to date.

import { Refusal } from "./api.js";
import { COMMANDS, TABS, commandsFor, guide, keyCap } from "./commands.js";
import { announce, confirm, dismiss, help } from "./dialogs.js";
import { byId, fill, h } from "./dom.js";
import { follow } from "./events.js";
import { GraphTab } from "./graph/tab.js";
import { HealthTab } from "./health/tab.js";
import { HistoryTab } from "./history.js";
import { enqueue, listen, whenIdle } from "./keyboard.js";
import { LiveTab } from "./live.js";
import { MemoriesTab } from "./memories.js";
import { QueueTab } from "./queue/tab.js";
import * as rest from "./rest.js";
import { RunsTab } from "./runs/tab.js";
import { switchTheme } from "./theme.js";
import { capital, figure } from "./words.js";
import { canUndo, complaint, forgetSteps, resolveDoubts, say, undo } from "./workspace.js";

const KINDS = { queue: QueueTab, history: HistoryTab, memories: MemoriesTab, health: HealthTab, graph: GraphTab, runs: RunsTab, live: LiveTab };
const DECIDING_TABS = ["queue", "history", "memories"];
const SETTLE_MILLISECONDS = 250; // a burst of events costs one rereading
// A held key repeats these alone, so that leaning on `a` cannot accept what was never seen.
const REPEATING = /^(down|up|page|read|step|zoomIn|zoomOut)/;
const ACCEPTING = /^(accept|remove)/;
const DECIDING = /^(accept|reject|skip|snooze|other|edit|remove|leave_out|rollBack|pin|archive)/;

/**
 * A tab has an `element`, `enter(argument)`, `focus()` and its commands in `does`. It may have `leave()`,
 * `refresh()`, which follows events, and `offers(command)`: false disables the button, and null hides it.
 */
export class Shell {
  #tabs = Object.fromEntries(TABS.map((name) => [name, new KINDS[name](this)]));
  news = 0; // how many changes and dreams have been heard of
  #starting = false; // every tab is about to be made anew
  #name = "queue";
  #buttons = new Map();
  #pending = h("span.badge", { hidden: true });
  #settling = null;
  #standings = { asked: 0, shown: 0 }; // answers may overtake each other
  #lost = false; // the event stream, so what the tab shows may have failed to load
  #stopping = new AbortController();

  /** `signOut(why)` leaves for the sign-in form. */
  constructor(actor, signOut) {
    this.signOut = (why) => (this.#stopping.abort(), signOut(why));
    this.does = {
      undo: () => this.#undo(),
      theme: switchTheme,
      help: () => help(this.#name, this.#commands()),
      quit: async () => (await confirm("Sign out?", ["Every decision is already saved."], "Sign out")) && this.signOut(),
      ...Object.fromEntries(TABS.map((name) => [name, () => this.#open(name)])),
    };
    const link = (name, index) =>
      h("a", { href: `#/${name}`, title: `Key ${index + 1}`, "aria-keyshortcuts": index + 1 }, capital(name), name === "queue" && this.#pending);
    fill(byId("tabs"), TABS.map(link));
    const leave = h("button", { onclick: () => this.signOut(), title: `Signed in as ${actor}` }, "Sign out");
    fill(byId("tools"), this.button("theme", "Theme"), this.button("help", "Keys"), leave);
  }

  get #tab() {
    return this.#tabs[this.#name];
  }

  start() {
    listen((key) => this.#commandOf(key), (error) => this.#recover(error));
    addEventListener("hashchange", () => whenIdle(() => this.#route()));
    whenIdle(() => this.#route());
    say(h("span.quiet", guide("Every decision is saved at once, and <undo> undoes it. <help> lists the keys.")));
    follow({ heard: (kind, value) => this.#heard(kind, value), broken: (error) => this.#broken(error), signal: this.#stopping.signal });
  }

  /** A button that does what the command's key does. */
  button(name, label) {
    const { keys, help: title } = commandsFor(this.#name).find((each) => each.name === name) ?? COMMANDS.find((each) => each.name === name);
    const once = DECIDING.test(name);
    const onclick = () => {
      const tab = this.#tab;
      const { shown } = tab;
      tab.focus(); // so that a later space does not press this again
      enqueue(async () => {
        // A click that had to wait its turn was meant for what was on the screen then.
        if (once) await tab.current();
        if (!once || (tab === this.#tab && tab.shown === shown)) await this.#run(name);
      });
    };
    const attributes = { title, onclick, "data-command": name, "data-once": once, "data-accepts": ACCEPTING.test(name), "aria-keyshortcuts": keys[0] };
    return h(name === "accept" ? "button.primary" : "button", attributes, keyCap(keys[0]), label);
  }

  showActions() {
    for (const [name, button] of this.#buttons) {
      const offered = name === "undo" ? canUndo() : this.#tab.offers ? this.#tab.offers(name) : true;
      button.disabled = !offered;
      button.hidden = offered === null;
    }
  }

  complain(error) {
    if (error.code === "unauthorized") this.signOut(error.message);
    else say(complaint(error));
  }

  /** Those that do something on this tab, less the keys that an earlier one has taken. */
  #commands() {
    const taken = new Set();
    return commandsFor(this.#name)
      .filter(({ name }) => this.#tab.does[name] ?? this.does[name])
      .map((command) => ({ ...command, keys: command.keys.filter((key) => !taken.has(key) && taken.add(key)) }));
  }

  #commandOf(key) {
    if (this.#stopping.signal.aborted) return null;
    const command = this.#commands().find(({ keys }) => keys.includes(key));
    return command && { run: () => this.#run(command.name), repeats: REPEATING.test(command.name) };
  }

  async #run(name) {
    await (this.#tab.does[name] ?? this.does[name])?.();
    this.showActions();
    if (name === "snooze") this.#settle(); // no event tells of it
  }

  /** What was on the screen may be the cause of a refusal, so it is read again. */
  async #recover(error) {
    this.complain(error);
    this.showActions();
    if (error.lasting) await this.#tab.refresh?.().catch(() => {}); // the first failure is the one to report
  }

  #open(name) {
    if (name !== this.#name) history.pushState(null, "", `#/${name}`);
    return this.#route();
  }

  async #route() {
    const [, name, argument] = location.hash.split("/");
    this.#tab.leave?.();
    this.#name = TABS.includes(name) ? name : "queue";
    const main = document.querySelector("main");
    if (main.firstChild !== this.#tab.element) fill(main, this.#tab.element);
    document.title = `${capital(this.#name)} · The dreaming librarian`;
    [...byId("tabs").children].forEach((link, index) => (link.ariaCurrent = TABS[index] === this.#name ? "page" : null));
    byId("tabs").querySelector("[aria-current]").scrollIntoView({ block: "nearest", inline: "nearest" });
    const labelled = commandsFor(this.#name).filter(({ label }) => label);
    this.#buttons = new Map(labelled.map((command) => [command.name, this.button(command.name, command.label)]));
    fill(byId("actions"), [...this.#buttons.values()]);
    this.#tab.focus();
    await this.#tab.enter(argument);
    this.showActions();
  }

  async #undo() {
    const step = await undo();
    if (!step?.proposal) return this.#tab.refresh ? this.#tab.refresh() : this.#route();
    await this.#open("queue");
    this.#settle();
    return this.#tabs.queue.returnTo(step.proposal);
  }

  #heard(kind, value) {
    if (kind === "ready") {
      byId("offline").hidden = true;
      document.body.dataset.connected = "";
      if (this.#lost) whenIdle(() => (say("Connected again."), this.#route()));
      this.#lost = false;
    } else if (kind === "restored") {
      this.#tabs.live.startOver();
      forgetSteps();
      this.#startAgain("The store was restored", "A backup has replaced it, so this page has read everything again. Undo starts from here.");
    } else {
      this.#tabs.live.hear(kind, value);
      if (kind === "change" || kind === "dream") this.news++;
      if (value.action === "purge") {
        this.#tabs.live.forgetTexts();
        this.#startAgain("A text was purged", "So that no copy stays here, this page has dropped what it held and read everything again.");
      }
    }
    if (kind !== "observation" || this.#name === "live") this.#settle();
  }

  /** Drop all that the page has read from the store: every tab but Live, an open dialog, and the message line. */
  #startAgain(title, sentence) {
    const interrupted = dismiss();
    if (this.#starting) return;
    this.#starting = true;
    whenIdle(async () => {
      this.#starting = false;
      this.#tab.leave?.();
      for (const name of TABS) if (name !== "live") this.#tabs[name] = new KINDS[name](this);
      history.replaceState(null, "", `#/${this.#name}`); // the address may name a symbol
      say(`${title}.`);
      if (interrupted || DECIDING_TABS.includes(this.#name)) announce(title, sentence);
      await this.#route();
    });
  }

  #broken(error) {
    delete document.body.dataset.connected;
    this.#lost = true;
    if (error instanceof Refusal) this.complain(error);
    else byId("offline").hidden = false;
  }

  /** Catch up soon, but between commands, so that no row moves under one. */
  #settle() {
    const catchUp = async () => {
      this.#settling = null;
      this.#showStanding().catch((error) => this.complain(error));
      await resolveDoubts();
      if (this.#tab.followsEvents !== false) await this.#tab.refresh?.();
    };
    this.#settling ??= setTimeout(() => whenIdle(catchUp), SETTLE_MILLISECONDS);
  }

  async #showStanding() {
    const turn = ++this.#standings.asked;
    const { pending, last_dream: dream, warnings } = await rest.status();
    if (turn < this.#standings.shown) return;
    this.#standings.shown = turn;
    fill(this.#pending, figure(pending)).hidden = !pending;
    // The score is the dream's, and is worded so: the Health tab's follows each decision.
    const outcome = dream?.health == null ? dream?.state : `left health at ${dream.health}`;
    fill(byId("standing"), h("span.pulse", { title: "Following events" }), dream && `dream ${dream.id} ${outcome}`);
    fill(byId("warnings"), warnings.map((warning) => h("div", capital(warning)))).hidden = !warnings.length;
  }
}
