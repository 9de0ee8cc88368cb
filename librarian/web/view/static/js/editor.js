// Rewording a memory. It saves before it closes, so that a refusal costs the operator no typing.

import { Refusal } from "./api.js";
import { keyCap } from "./commands.js";
import { ask, typeInto } from "./dialogs.js";
import { INVISIBLE, fill, h } from "./dom.js";
import * as rest from "./rest.js";
import { changesSince, complaint, did, say, write } from "./workspace.js";

const standIn = (character) => `⟨U+${character.codePointAt(0).toString(16).toUpperCase().padStart(4, "0")}⟩`;

/** Gives what `save(text)` gave. `selection` is the start and end of the words to select, in code points. */
export function reword({ title, draft: text, note, selection }, verb, save) {
  const hidden = new Set(text.match(INVISIBLE));
  const make = (answer) => {
    const field = h("textarea", { "aria-label": title, autofocus: true, rows: 6, dir: "auto" });
    field.defaultValue = text.replace(INVISIBLE, standIn);
    const offset = (at) => [...text].slice(0, at).join("").replace(INVISIBLE, standIn).length;
    if (selection) field.setSelectionRange(...selection.map(offset));
    const notice = h("p.quiet", { role: "status" }, note);
    const submit = h("button.primary", { "data-accepts": true }, h("kbd", "ctrl+s"), verb);
    const onsubmit = async (event) => {
      event.preventDefault();
      if (submit.disabled) return;
      submit.disabled = true;
      try {
        answer(await save([...hidden].reduce((typed, one) => typed.replaceAll(standIn(one), one), field.value)));
      } catch (error) {
        fill(notice, complaint(error));
        submit.disabled = false;
      }
    };
    let expendable = null; // the text as it was when the operator was last warned
    const escape = () => {
      if (field.value === expendable || field.value === field.defaultValue) return answer();
      expendable = field.value;
      fill(notice, h("strong.caution", "Discard what you typed? Cancel once more to discard it, or go on typing."));
      return field.focus();
    };
    const onkeydown = (event) => {
      if (event.key === "s" && (event.ctrlKey || event.metaKey)) onsubmit(event);
      if (event.key !== "Escape" || event.isComposing) return;
      event.preventDefault();
      if (!event.repeat) escape();
    };
    const cancel = h("button", { type: "button", onclick: escape, "data-once": true }, keyCap("Escape"), "Cancel");
    return {
      body: h("form", { onsubmit, onkeydown }, field, notice, h("div.buttons", cancel, submit)),
      escape,
      typed: (key) => typeInto(field, key),
    };
  };
  return ask(title, make, "wide");
}

export async function editMemory(memory, editing, proposal) {
  const step = { verb: "edited", what: memory.id, proposal };
  let seen = memory;
  const save = async (text) => {
    const before = seen;
    seen = await rest.memory(memory.id);
    if (seen.text !== before.text) {
      const message = `${seen.id} was reworded by c${seen.revision} while you typed. Nothing was changed.`;
      throw new Refusal({ message, hint: "save again to replace that wording with yours" });
    }
    const check = await changesSince(({ action, memories }) => action === "edit" && memories.includes(memory.id));
    return write(step, () => rest.edit(seen, text), check);
  };
  const changes = (await reword({ ...editing, draft: memory.text }, "Save", save))?.changes;
  if (changes?.length) did({ ...step, changes }, "The next dream looks again.");
  else say(`${memory.id} is as it was.`);
}
