import { tell } from "./messages";

/** Copies text. Plain HTTP has no navigator.clipboard, so this uses the copy event, which works everywhere. */
export function copy(text: string): void {
  const fill = (event: ClipboardEvent) => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
    event.stopPropagation();
  };
  document.addEventListener("copy", fill, true);
  const copied = document.execCommand("copy");
  document.removeEventListener("copy", fill, true);
  tell(copied ? "Copied." : "The browser would not copy that. Select it, and press Ctrl-C.");
}
