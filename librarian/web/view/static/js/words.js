// Numbers and times in words. Times are in the browser's zone.

const two = (number) => String(number).padStart(2, "0");

export const figure = (number) => number.toLocaleString("en");
export const percent = (share) => `${Math.round(share * 100)}%`;
export const counted = (count, one, many = `${one}s`) => `${figure(count)} ${count === 1 ? one : many}`;
export const memories = (count) => counted(count, "memory", "memories");
export const capital = (text) => text[0].toUpperCase() + text.slice(1);
export const facts = (...parts) => parts.filter(Boolean).join(" · ");
export const idNumber = (id) => Number(id.slice(1));
export const folderName = (folder) => folder.split("/").findLast(Boolean) ?? "/";

export function day(moment) {
  if (!moment) return "undated";
  const date = new Date(moment);
  return `${date.getFullYear()}-${two(date.getMonth() + 1)}-${two(date.getDate())}`;
}

export function clock(moment) {
  const date = new Date(moment);
  return [date.getHours(), date.getMinutes(), date.getSeconds()].map(two).join(":");
}

export const minute = (moment) => `${day(moment)} ${clock(moment).slice(0, 5)}`;

/** Such as "4:07" or "1:02:30". */
export function elapsed(from, to) {
  const seconds = Math.round((new Date(to) - new Date(from)) / 1000);
  const minutes = Math.floor(seconds / 60);
  return `${minutes < 60 ? minutes : `${Math.floor(minutes / 60)}:${two(minutes % 60)}`}:${two(seconds % 60)}`;
}

export function clipped(text, most) {
  const characters = [...text.slice(0, 8 * most).replace(/\s+/g, " ").trim()];
  return characters.length > most ? `${characters.slice(0, most - 1).join("")}…` : characters.join("");
}
