export function plural(n: number, noun: string): string {
  return `${n} ${noun}${n === 1 ? "" : "s"}`;
}

/** A line of an author's text, in which backticks set off code. */
export function Inline({ text }: { text: string }) {
  const parts = text.split("`");
  if (parts.length % 2 === 0) return <>{text}</>;
  return <>{parts.map((part, i) => (i % 2 ? <code key={i}>{part}</code> : part))}</>;
}

const activities: Record<string, string> = {
  prompt: "at its prompt",
  gate: "in mid-apply",
  waiting_for_lock: "waiting for the lock",
  ended: "dead",
};

export function activity(code: string): string {
  return activities[code] ?? code;
}

/** Names a terminal, in its own colour. */
export function TerminalName({ name }: { name: string }) {
  return (
    <span class="name" data-lane={name}>
      {name}
    </span>
  );
}
