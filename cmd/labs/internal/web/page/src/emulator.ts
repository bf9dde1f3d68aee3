import { FitAddon } from "@xterm/addon-fit";
import { Unicode11Addon } from "@xterm/addon-unicode11";
import { type IFunctionIdentifier, Terminal } from "@xterm/xterm";
import { hosted, link, output, send, size } from "./connection";
import { tell } from "./messages";
import { dark, styleValue } from "./theme";
import { setting } from "./value";

export const screenReader = setting("screen-reader", false);

/** The server's limit on a paste. It goes in parts, since a message has a limit too. */
const maxPaste = 4 << 20;
const inputPart = 64 << 10;

const queries: IFunctionIdentifier[] = [
  { final: "c" },
  { prefix: ">", final: "c" },
  { final: "n" },
  { prefix: "?", final: "n" },
  { prefix: ">", final: "q" },
  { intermediates: "$", final: "p" },
  { prefix: "?", intermediates: "$", final: "p" },
  { final: "t" },
];
/** These set or ask for colours, or make a link. */
const ignoredCommands = [4, 8, 10, 11, 12];
const focusReports = ["\x1b[I", "\x1b[O"];

/** The server's own emulator answers a program's queries. A second answer would arrive as typing. */
function answerNothing(terminal: Terminal): void {
  for (const query of queries) terminal.parser.registerCsiHandler(query, () => true);
  for (const command of ignoredCommands) terminal.parser.registerOscHandler(command, () => true);
  terminal.parser.registerDcsHandler({ intermediates: "$", final: "q" }, () => true);
}

/** Reports whether a key is the terminal's, rather than the browser's or the page's. */
function takes(terminal: Terminal, event: KeyboardEvent, leave: () => void): boolean {
  if (event.key === "Tab" && event.shiftKey) {
    event.preventDefault();
    if (event.type === "keydown") leave();
    return false;
  }
  // On a layout that is not Latin, a key goes by its place.
  const letter = /^[a-z]$/i.test(event.key) ? event.key.toLowerCase() : event.code.replace("Key", "").toLowerCase();
  if (!event.ctrlKey || event.altKey) return true;
  if (letter === "c" && (terminal.hasSelection() || event.shiftKey)) {
    event.preventDefault();
    if (event.type === "keydown") document.execCommand("copy");
    // The next Ctrl-C interrupts.
    terminal.clearSelection();
    return false;
  }
  return letter !== "v";
}

function paint(terminal: Terminal): void {
  const names = ["red", "green", "yellow", "blue", "magenta", "cyan"];
  terminal.options.theme = {
    background: styleValue("terminal"),
    foreground: styleValue("text"),
    cursor: styleValue("accent"),
    selectionBackground: styleValue("selection"),
    ...Object.fromEntries(names.map((name) => [name, styleValue(name)])),
  };
}

/** Reports whether this page types in a terminal. If not, the terminal's size is another page's to set. */
export function isOwn(name: string): boolean {
  const role = hosted.now?.role;
  return !role || role === name;
}

/** Shows one terminal of one attempt in an element, until the function that it returns is called. */
export function attach(element: HTMLElement, name: string, attempt: number, leave: () => void): () => void {
  const typing = isOwn(name);
  const terminal = new Terminal({
    disableStdin: !typing,
    allowProposedApi: true,
    fontFamily: styleValue("mono"),
    fontSize: 13,
    scrollback: 3000,
    minimumContrastRatio: 4.5,
    screenReaderMode: screenReader.now,
  });
  const fit = new FitAddon();
  terminal.loadAddon(fit);
  terminal.loadAddon(new Unicode11Addon());
  terminal.unicode.activeVersion = "11";
  answerNothing(terminal);
  paint(terminal);
  terminal.open(element);
  terminal.textarea?.setAttribute("aria-label", `Terminal ${name}. Shift-Tab leaves it.`);
  terminal.attachCustomKeyEventHandler((event) => takes(terminal, event, leave));
  fit.fit();

  const own = { terminal: name, attempt };
  const tellSize = (type: string) => send({ ...own, type, cols: terminal.cols, rows: terminal.rows });
  terminal.onResize(() => typing && tellSize("resize"));
  terminal.onData((text) => {
    if (text.length > maxPaste) return tell("Nothing was pasted: the limit is 4 MiB. Copy a file into the lab with cp.");
    if (focusReports.includes(text)) return;
    for (const [part] of text.matchAll(new RegExp(`[^]{1,${inputPart}}`, "gu"))) send({ ...own, type: "input", text: part });
  });
  const sizes = new ResizeObserver(() => typing && fit.fit());
  sizes.observe(element);
  const stops = [
    output.listen((frame) => {
      if (frame?.terminal !== name || frame.attempt !== attempt) return;
      // CAN ends any sequence that the output before a snapshot left open.
      if (frame.snapshot) terminal.write("\x18");
      terminal.write(frame.data, () => send({ ...own, type: "drawn", bytes: frame.data.length }));
    }),
    size.listen((now) => now?.terminal === name && terminal.resize(now.cols, now.rows)),
    link.listen(() => tellSize("attach")),
    dark.listen(() => paint(terminal)),
    screenReader.listen((on) => {
      terminal.options.screenReaderMode = on;
    }),
  ];
  tellSize("attach");
  return () => {
    for (const stop of stops) stop();
    sizes.disconnect();
    terminal.dispose();
  };
}
