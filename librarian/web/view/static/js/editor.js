// Rewording a memory. It saves before it closes, so that a refusal costs the operator no typing.

import { Refusal } from "./api.js";
import { did, complaint, say } from "./desk.js";
import { ask, cancelButton, typeInto } from "./dialogs.js";
import { INVISIBLE, fill, h } from "./dom.js";
import * as rest from "./rest.js";

const standIn = (character) => `⟨U+${character.codePointAt(0).toString(16).toUpperCase().padStart(4, "0")}⟩`;

/** Gives what `save(text)` gave. `selection` is the start and end of the words to select, in code points. */
export function reword(title, text, note, verb, save, selection) {
  const hidden = new Set(text.match(INVISIBLE));
  const make = (answer) => {
    const field = h("textarea", { "aria-label": title, autofocus: true, rows: 6, dir: "auto" });
    field.value = text.replace(INVISIBLE, standIn);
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
    const onkeydown = (event) => event.key === "s" && (event.ctrlKey || event.metaKey) && onsubmit(event);
    return {
      body: h("form", { onsubmit, onkeydown }, field, notice, h("div.buttons", cancelButton(answer), submit)),
      typed: (key) => typeInto(field, key),
    };
  };
  return ask(title, make, "wide");
}

export async function editMemory(memory, { proposal, why = "" } = {}) {
  const outdates = `That outdates ${proposal ?? "any proposal that holds it"}; the next dream looks again.`;
  const file = memory.tracking ? `Saving edits ${memory.source}. ` : "";
  let seen = memory;
  const save = async (text) => {
    const before = seen;
    seen = await rest.memory(memory.id);
    if (seen.text !== before.text) {
      const message = `${seen.id} was reworded by c${seen.revision} while you typed. Nothing was changed.`;
      throw new Refusal({ message, hint: "save again to replace that wording with yours" });
    }
    return rest.edit(seen, text);
  };
  const note = `${file}New wording counts as said now. ${outdates} ${why}`;
  const change = await reword(`Edit ${memory.id}`, memory.text, note, "Save", save);
  if (change) did({ verb: "edited", what: memory.id, changes: [change.id], proposal }, outdates);
  else say(`${memory.id} is as it was.`);
}
