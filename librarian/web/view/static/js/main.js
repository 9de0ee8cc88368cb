// Signs in, with the token from the address or from the form, and starts the shell.

import { token } from "./api.js";
import { byId, fill } from "./dom.js";
import * as rest from "./rest.js";
import { Shell } from "./shell.js";
import { restoreTheme } from "./theme.js";
import { capital } from "./words.js";

const AGENTS_TOKEN = "that is an agent's token. The review takes an operator's.";
let shell = null;

/** A token in the address is taken out of it at once, so that it is not bookmarked or shared. */
function takeToken() {
  const [, given] = location.hash.match(/^#token=(.*)/) ?? [];
  if (given === undefined) return false;
  token.set(given);
  history.replaceState(null, "", location.pathname);
  return true;
}

function askForToken(why) {
  document.querySelector("dialog")?.remove();
  fill(document.querySelector("main")); // no memory stays in a page whose token was revoked
  byId("app").hidden = true;
  byId("sign-in").hidden = false;
  fill(byId("sign-in-trouble"), why && capital(why));
  byId("token").focus();
}

function signOut(why) {
  token.forget();
  if (why) askForToken(why);
  else location.reload();
}

async function signIn() {
  if (!token.get()) return askForToken();
  if (shell) return location.reload(); // nothing of the last holder's visit may be left
  if (!/^[\x21-\x7e]+$/.test(token.get())) return signOut("that is not a token");
  try {
    const { actor, role } = await rest.whoAmI();
    if (role !== "operator") return signOut(AGENTS_TOKEN);
    shell = new Shell(actor, signOut);
  } catch (error) {
    return error.code === "unauthorized" ? signOut(error.message) : askForToken(error.message);
  }
  byId("sign-in").hidden = true;
  byId("app").hidden = false;
  return shell.start();
}

byId("sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  token.set(byId("token").value.trim());
  byId("token").value = "";
  signIn();
});
addEventListener("hashchange", () => takeToken() && signIn());
restoreTheme();
takeToken();
signIn();
