// The Runs tab: the agent runs that the hooks saw, and a player for one.

import { view } from "../api.js";
import { h } from "../dom.js";
import { Pane } from "../pane.js";
import { badge, emptyState, heading, listRow } from "../parts.js";
import { counted, elapsed, facts, figure, folderName, minute } from "../words.js";
import { Player } from "./player.js";

export class RunsTab extends Pane {
  #runs = [];
  #player = null;
  followsEvents = false; // a redraw would stop the playback

  constructor(shell) {
    super(shell, "runs", "Agent runs");
    Object.assign(this.does, {
      play: () => this.#withPlayer((player) => player.play()),
      stepOn: () => this.#withPlayer((player) => player.step(1)),
      stepBack: () => this.#withPlayer((player) => player.step(-1)),
      faster: () => this.#withPlayer((player) => player.changeSpeed(1)),
      slower: () => this.#withPlayer((player) => player.changeSpeed(-1)),
      rewind: () => this.#withPlayer((player) => player.step(-Infinity)),
    });
  }

  leave() {
    this.#player?.pause();
  }

  async recount() {
    this.#runs = await view("runs");
    return this.#runs.length;
  }

  async fetch(start, size) {
    return this.#runs.slice(start, start + size);
  }

  heading() {
    return heading("Agent runs", `${counted(this.#runs.length, "run")}, the latest first`);
  }

  row(run) {
    const top = [h("bdi.clip.strong", folderName(run.folder)), run.failures > 0 && badge(`${figure(run.failures)} failed`, "bad"), h("span.id", minute(run.started_at).slice(5))];
    return listRow(top, facts(counted(run.calls, "tool call"), elapsed(run.started_at, run.ended_at)), true);
  }

  async load(index) {
    return index < this.#runs.length ? view(`runs/${encodeURIComponent(this.#runs[index].id)}`) : null;
  }

  detail(playback) {
    this.leave();
    this.#player = playback?.steps.length ? new Player(playback) : null;
    if (playback) return this.#player?.element ?? emptyState("Nothing is left of this run");
    return emptyState("No agent runs yet", "`librarian setup claude-code` installs the hooks that record them.", "Runs on this server's machine are kept for 30 days.");
  }

  async #withPlayer(act) {
    await this.current();
    if (this.#player) act(this.#player);
  }
}
