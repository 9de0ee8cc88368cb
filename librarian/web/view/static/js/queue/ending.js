// What the queue says when there is no proposal to show: what is left, and the next key or command.

import { tally } from "../desk.js";
import { emptyState } from "../parts.js";
import { counted, minute } from "../words.js";

export function ending(agenda, status, button) {
  if (!agenda.ids.length && !Object.values(status.memories).some(Boolean)) {
    const first = "Bring yours in with `librarian import PATH`, then run `librarian dream`.";
    return emptyState("No memories yet", first);
  }
  const { ids, waiting, unlisted, filtered } = agenda;
  let title = status.last_dream ? "The queue is clear" : "No dream yet";
  if (waiting.length || unlisted.length || filtered) title = ids.length ? "The end of this list" : "Nothing matches";
  const aside = [status.doubtful && counted(status.doubtful, "doubtful proposal"), status.snoozed && `${status.snoozed} snoozed`];
  const applied = status.last_dream?.applied;
  return emptyState(
    title,
    tally() && `This morning: ${tally()}.`,
    waiting.length && button("relist", `List the ${counted(waiting.length, "proposal")} that you passed over`),
    unlisted.length && button("more", `Show ${counted(unlisted.length, "more proposal")}`),
    filtered && button("clear", "Clear the filter"),
    aside.some(Boolean) && button("filter", `Show ${aside.filter(Boolean).join(" or ")}`),
    applied && button("history", `See the ${counted(applied, "change")} that the last dream made`),
    `The next dream is due at ${minute(status.next_dream)}. \`librarian dream\` runs one now.`,
  );
}
