export const THEMES = ["system", "light", "dark"] as const;

export const chosenTheme = () => localStorage.getItem("theme") ?? "system";

export function showTheme(theme = chosenTheme()) {
  localStorage.setItem("theme", theme);
  document.documentElement.dataset.theme = theme;
}
