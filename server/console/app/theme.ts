import { select } from "./parts/controls.js";

const THEME = "octroi.theme";

export function applyTheme(): void {
  document.documentElement.dataset.theme = localStorage.getItem(THEME) ?? "";
}

export function themePicker(): HTMLElement {
  const options = { "": "System", light: "Light", dark: "Dark" };
  const picker = select("theme", options, localStorage.getItem(THEME) ?? "");
  picker.ariaLabel = "Theme";
  picker.addEventListener("change", () => {
    localStorage.setItem(THEME, picker.value);
    applyTheme();
  });
  return picker;
}
