// The public routes that the page uses. Every write goes through one of these.

import { Refusal, call, get } from "./api.js";

const DAY_MILLISECONDS = 86_400_000;
const DREAMS_SHOWN = 60;

async function outcomeOf(path, body) {
  const { changes, refused } = await call("POST", path, body);
  return { changes, refused: refused.map(Refusal.from) };
}

async function changeOf(path, body) {
  const change = await call("POST", path, body);
  return { changes: change ? [change] : [], refused: [] };
}

export const whoAmI = () => get("whoami");
export const status = () => get("stats");
export const health = () => get("stats/health");
export const dreams = async () => (await get("dreams", { limit: DREAMS_SHOWN })).items;
export const changes = async (offset, limit) => (await get("changes", { offset, limit })).items;
export const rollBackEach = (ids) => outcomeOf("rollback", { ids });

export const accept = (id, choice) => changeOf(`proposals/${id}/accept`, choice);
export const reject = (id) => changeOf(`proposals/${id}/reject`);
export const acceptEach = (ids) => outcomeOf("proposals/resolve", { decision: "accept", ids });
export const rejectEach = (ids) => outcomeOf("proposals/resolve", { decision: "reject", ids });
export const snooze = async (id, days) => (await call("POST", `proposals/${id}/snooze`, { days })).until;

/** Waking it tells the server's time, which the browser's clock may not. */
export async function snoozeUntil(id, until) {
  const now = await snooze(id, 0);
  const days = until && (new Date(until) - new Date(now)) / DAY_MILLISECONDS;
  if (days > 0) await snooze(id, days);
}

export const memory = (id) => get(`memories/${id}`);
export const memories = (where, offset, limit) => get("memories", { ...where, offset, limit, order: "newest" });
/** The verb is pin, unpin, archive or unarchive. */
export const change = (id, verb) => changeOf(`memories/${id}/${verb}`);

/** It makes no change if the memory read that way already. */
export async function edit({ id, revision: before }, text) {
  const { revision } = await call("PATCH", `memories/${id}`, { text });
  return { changes: revision === before ? [] : [{ id: `c${revision}` }], refused: [] };
}
