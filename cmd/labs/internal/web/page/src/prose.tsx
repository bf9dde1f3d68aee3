import { type ComponentChildren, createElement } from "preact";
import { copy } from "./clipboard";
import { state } from "./connection";
import { isOwn } from "./emulator";
import { command } from "./messages";
import type { Node } from "./protocol";
import { focusTerminal } from "./terminal";
import { TerminalName } from "./words";

/** The only elements that a lesson can have. */
const elements = new Set("p h3 blockquote ul ol li em strong del code hr br span tr th td".split(" "));

export function Prose({ nodes }: { nodes?: Node[] }) {
  return <>{nodes?.map(draw)}</>;
}

/** A hint or an explanation, which the server has laid out. */
export function Aside({ markdown, tone = "" }: { markdown?: string; tone?: string }) {
  if (!markdown) return null;
  return (
    <div class={`aside ${tone}`}>
      <Prose nodes={state.now.texts?.asides[markdown]} />
    </div>
  );
}

function draw(node: Node): ComponentChildren {
  const children = node.children?.map(draw);
  switch (node.tag) {
    case "token":
      return <span class={node.class && `token-${node.class}`}>{node.text}</span>;
    case "command":
      return (
        <Command terminal={node.terminal ?? "A"} line={node.text ?? ""}>
          {children}
        </Command>
      );
    case "listing":
      return <Listing text={node.text ?? ""}>{children}</Listing>;
    case "a":
      return (
        <a href={node.href} target="_blank" rel="noopener noreferrer">
          {children}
        </a>
      );
    case "table":
      return (
        <table>
          <tbody>{children}</tbody>
        </table>
      );
  }
  if (!node.tag || !elements.has(node.tag)) return node.text;
  return createElement(node.tag, node.tag === "ol" ? { start: node.start } : null, children);
}

export function Command({ terminal, line, children }: { terminal: string; line: string; children?: ComponentChildren }) {
  const offer = () => {
    focusTerminal(terminal);
    void command({ type: "offer", terminal, text: line });
  };
  return (
    <div class="command" data-lane={terminal}>
      <pre>{children ?? line}</pre>
      <div class="tools">
        {state.now.view?.scene && isOwn(terminal) && (
          <button type="button" onClick={offer} aria-label={`Type in ${terminal}: ${line}`}>
            Type in <TerminalName name={terminal} />
          </button>
        )}
        <button type="button" onClick={() => copy(line)} aria-label={`Copy: ${line}`}>
          Copy
        </button>
      </div>
    </div>
  );
}

export function Listing({ text, children }: { text: string; children?: ComponentChildren }) {
  return (
    <div class="command">
      <pre>{children ?? text}</pre>
      <div class="tools">
        <button type="button" onClick={() => copy(text)} aria-label="Copy the code">
          Copy
        </button>
      </div>
    </div>
  );
}
