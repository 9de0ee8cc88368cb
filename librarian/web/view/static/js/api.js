// Requests to the server, with the operator's token. No cookie is ever sent.

const TOKEN = "librarian.token";
const ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone; // the server words its dates in it too

/** The server answered, and said no. A `lasting` one would say no again. */
export class Refusal extends Error {
  constructor({ message, hint = null, code = "refused" }) {
    super(message);
    this.hint = hint;
    this.code = code;
    this.lasting = ["refused", "not_found", "bad_input"].includes(code);
  }

  static from({ error, hint, code }) {
    return new Refusal({ message: error, hint, code });
  }
}

export class Unreachable extends Error {
  constructor(message = "the server does not answer.") {
    super(message);
  }
}

export const token = {
  get: () => sessionStorage.getItem(TOKEN),
  set: (value) => sessionStorage.setItem(TOKEN, value),
  forget: () => sessionStorage.removeItem(TOKEN),
};

const lost = () => Promise.reject(new Unreachable());

/** Gives the response, unread. */
export async function send(method, path, { body, headers, signal } = {}) {
  const response = await fetch(`/api/${path}`, {
    method,
    signal,
    credentials: "omit",
    headers: { Authorization: `Bearer ${token.get()}`, "Content-Type": "application/json", "Time-Zone": ZONE, ...headers },
    body: body && JSON.stringify(body),
  }).catch(lost);
  // An error that is not JSON comes from a proxy with nothing behind it.
  if (!response.ok) throw Refusal.from(await response.json().catch(lost));
  return response;
}

export const call = async (method, path, body) => (await send(method, path, { body })).json().catch(lost);

/** A list is repeated, and what is null or empty is left out. */
export function get(path, query = {}) {
  const pairs = Object.entries(query).flatMap(([name, value]) => [value].flat().map((each) => [name, each]));
  return call("GET", `${path}?${new URLSearchParams(pairs.filter(([, value]) => value != null && value !== ""))}`);
}

export const view = (path, query) => get(`view/${path}`, query);
