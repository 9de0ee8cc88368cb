// Light or dark: the system's choice, until the operator makes one.

const THEME = "librarian.theme";
const root = document.documentElement;

export function restoreTheme() {
  const chosen = localStorage.getItem(THEME);
  if (chosen) root.dataset.theme = chosen;
}

export function switchTheme() {
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  localStorage.setItem(THEME, dark ? "light" : "dark");
  restoreTheme();
}
