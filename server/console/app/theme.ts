import type { Content } from "./dom.js";
import { select } from "./parts/controls.js";

const THEME = "octroi.theme";

export function applyTheme(): void {
  document.documentElement.dataset.theme = localStorage.getItem(THEME) ?? "";
}

export function themePicker(): Content {
  const options = { "": "System", light: "Light", dark: "Dark" };
  function onChange({ target }: Event): void {
    localStorage.setItem(THEME, (target as HTMLSelectElement).value);
    applyTheme();
  }
  return select("theme", options, localStorage.getItem(THEME) ?? "", { "aria-label": "Theme", onChange });
}
