// Follows the server's event stream. EventSource cannot send a token, so it is read with fetch.

import { Refusal, send } from "./api.js";

const RETRY_MILLISECONDS = [500, 1000, 2000, 4000];

/** Runs until `signal` aborts. After a break it resumes from the last event, so none is missed. */
export async function follow({ heard, broken, signal }) {
  let last = null;
  let failures = 0;
  while (!signal.aborted) {
    await inSight();
    // A browser opens only six connections to a server, so a page out of sight gives its own up.
    const hiding = new AbortController();
    document.addEventListener("visibilitychange", () => hiding.abort(), { signal: hiding.signal });
    let trouble = null;
    try {
      const headers = last && { "Last-Event-ID": last };
      const response = await send("GET", "events", { signal: AbortSignal.any([signal, hiding.signal]), headers });
      for await (const { event, data, id } of messages(response.body)) {
        if (event === "error") throw Refusal.from(JSON.parse(data));
        [last, failures] = [id ?? last, 0];
        heard(event, JSON.parse(data));
      }
    } catch (error) {
      trouble = error;
    }
    if (signal.aborted || hiding.signal.aborted) continue;
    hiding.abort();
    broken(trouble);
    const wait = RETRY_MILLISECONDS[failures++] ?? RETRY_MILLISECONDS.at(-1);
    await new Promise((resume) => setTimeout(resume, wait));
  }
}

async function inSight() {
  while (document.hidden) {
    await new Promise((resume) => document.addEventListener("visibilitychange", resume, { once: true }));
  }
}

async function* messages(body) {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    const blocks = (rest + read.value).split(/\r?\n\r?\n/); // the protocol allows either ending
    rest = blocks.pop();
    for (const block of blocks) {
      const message = Object.fromEntries([...block.matchAll(/^(\w+): ?(.*)$/gm)].map((field) => field.slice(1)));
      if (message.event) yield message;
    }
  }
}
