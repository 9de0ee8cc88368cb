// Questions. Each gives a promise of the answer, which is undefined if the operator backs out.

import { ANYWHERE, keyCap } from "./commands.js";
import { h } from "./dom.js";
import { handOver } from "./keyboard.js";
import { capital } from "./words.js";

/** `make(answer)` gives the contents, and optionally `typed(key)`, which says whether it took the key. */
export function ask(title, make, kind = "plain") {
  return new Promise((resolve) => {
    const answer = (value) => {
      dialog.close();
      dialog.remove();
      resolve(value);
      handOver(null);
    };
    const { body, typed = () => false, escape = () => answer() } = make(answer);
    const dialog = h(
      `dialog.${kind}`,
      {
        "aria-labelledby": "dialog-title",
        tabindex: -1,
        oncancel: (event) => (event.preventDefault(), escape()),
        ondismiss: () => (escape(), answer()),
      },
      h("h2", { id: "dialog-title" }, title),
      body,
    );
    document.body.append(dialog);
    dialog.showModal();
    (dialog.querySelector("[autofocus]") ?? dialog).focus();
    dialog.scrollTop = 0; // opening it scrolled to its first button, which may be at the bottom
    handOver({ typed: (key) => (key === "Escape" ? (escape(), true) : typed(key)) });
  });
}

/** Back out of the open question, whatever has been typed into it. Says whether there was one. */
export const dismiss = () => document.querySelector("dialog")?.dispatchEvent(new Event("dismiss")) ?? false;

/** It takes every key until it is closed, so that none lands on what has changed behind it. */
export const announce = (title, sentence) =>
  ask(title, (answer) => ({
    body: [h("p", sentence), h("div.buttons", h("button", { onclick: () => answer(), autofocus: true }, keyCap("Escape"), "Close"))],
  }));

export const cancelButton = (onclick, attributes = {}) =>
  h("button", { type: "button", onclick: () => onclick(), ...attributes }, keyCap("Escape"), "Cancel");

/** Options are `{label, value, key?, count?}`. With `accepts`, Enter picks none of them. */
export function pick(title, options, { accepts = false } = {}) {
  return ask(title, (answer) => {
    const keys = options.map((option, index) => option.key ?? (index < 9 ? `${index + 1}` : null));
    const buttons = options.map(({ label, value, count }, index) =>
      h(
        "button.option",
        { onclick: () => answer(value), autofocus: !accepts && index === 0, "data-accepts": accepts },
        keys[index] ? keyCap(keys[index]) : h("kbd.blank"),
        h("span.label", label),
        count != null && h("span.count", count),
      ),
    );
    const typed = (key) => {
      const step = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 }[key];
      if (step) buttons.at((buttons.indexOf(document.activeElement) + step) % buttons.length).focus();
      else if (keys.includes(key)) answer(options[keys.indexOf(key)].value);
      else return false;
      return true;
    };
    return { body: [h("div.options", buttons), h("div.buttons", cancelButton(answer))], typed };
  });
}

/** The `diffs` scroll, between the sentences and the buttons. */
export function confirm(title, sentences, verb, diffs = []) {
  const shown = diffs.length > 0 && h("div.diffs", { tabindex: 0, autofocus: true }, diffs);
  const make = (answer) => ({
    body: [
      sentences.filter(Boolean).map((sentence) => h("p", sentence)),
      shown,
      h(
        "div.buttons",
        cancelButton(answer, { autofocus: true }),
        h("button.primary", { onclick: () => answer(true), "data-accepts": true }, keyCap("y"), verb),
      ),
    ],
    typed: (key) => ["y", "n"].includes(key) && (answer(key === "y"), true),
  });
  return ask(title, make, shown ? "wide.tall" : "plain");
}

export function askText(title, value = "") {
  return ask(title, (answer) => {
    const field = h("input", { type: "search", "aria-label": title, autofocus: true, maxlength: 500 });
    field.value = value;
    field.select();
    field.addEventListener("keydown", (event) => event.key === "Escape" && (event.preventDefault(), answer()));
    const done = () => answer(field.value.trim());
    const submit = h("button.primary", keyCap("Enter"), "Search");
    const onsubmit = (event) => (event.preventDefault(), done());
    return {
      body: h("form", { onsubmit }, field, h("div.buttons", cancelButton(answer), submit)),
      typed: (key) => (key === "Enter" ? (done(), true) : typeInto(field, key)),
    };
  });
}

/** For keys that were typed before the field was there. */
export function typeInto(field, key) {
  const character = key === "Space" ? " " : key;
  if (character.length !== 1) return false;
  field.setRangeText(character, field.selectionStart, field.selectionEnd, "end");
  field.focus();
  return true;
}

export function help(tab, commands) {
  const section = (name) =>
    h(
      "section",
      h("h3", capital(name)),
      h(
        "dl",
        commands
          .filter((command) => command.tab === name)
          .map((command) => [h("dt", command.keys.map(keyCap)), h("dd", command.help)]),
      ),
    );
  const make = (answer) => ({
    body: [
      h("div.columns", section(tab), section(ANYWHERE)),
      h("div.buttons", h("button", { onclick: () => answer() }, keyCap("Escape"), "Close")),
    ],
    typed: (key) => key === "?" && (answer(), true),
  });
  return ask("Keys", make, "wide");
}

/** Null stands for every scope. */
export const pickScope = (scopes) =>
  pick("Show", [{ label: "Every scope", value: null }, ...scopes.map((scope) => ({ label: scope, value: scope }))]);
