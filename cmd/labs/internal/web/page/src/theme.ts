import { setting, Value } from "./value";

const chosen = setting<"light" | "dark" | "">("theme", "");
const system = matchMedia("(prefers-color-scheme: dark)");

export const dark = new Value(false);

function apply(): void {
  const isDark = chosen.now ? chosen.now === "dark" : system.matches;
  document.documentElement.dataset.theme = isDark ? "dark" : "light";
  dark.set(isDark);
}

export function followTheme(): void {
  system.addEventListener("change", apply);
  chosen.listen(apply);
  apply();
}

export function switchTheme(): void {
  chosen.set(dark.now ? "light" : "dark");
}

/** Returns a colour or a font from the style sheet, for what cannot use it directly. */
export function styleValue(name: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}
