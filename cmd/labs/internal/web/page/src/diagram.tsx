import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Bar, Diagram, Span } from "./protocol";
import { barLabel, holdLabel, type Scale, scale } from "./scale";
import { TerminalName } from "./words";

const rowHeight = 32;
const barHeight = 18;
/** A bar sits low in its row, under the labels of the marks. */
const barTop = 13;

/** Gives each of a lane's bars the first row that is free. */
function rowsOf(bars: Bar[]): Bar[][] {
  const rows: Bar[][] = [[]];
  for (const bar of bars) {
    const free = rows.find((row) => row.every((other) => other.to !== undefined && other.to <= bar.from));
    if (free) free.push(bar);
    else rows.push([bar]);
  }
  return rows;
}

function Box({ span, y, x, kind }: { span: Span; y: number; x: Scale["x"]; kind: string }) {
  // One that goes on runs off the edge, so it has no round end.
  const width = x(span.to) - x(span.from) + (span.to === undefined ? 8 : 0);
  return <rect class={kind} x={x(span.from)} y={y} width={Math.max(width, 2)} height={barHeight} rx={5} />;
}

function summary({ bars = [], holds = [] }: Diagram): string {
  const commands = bars.slice(-8).map((bar) => `${bar.lane}: ${barLabel(bar)}`);
  const open = holds.filter((hold) => hold.to === undefined).map(holdLabel);
  return `${commands.join(", ") || "No commands yet"}. The lock: ${open.join(", ") || "free"}.`;
}

/** Who ran what, and who had the lock: a lane for each terminal, and one for each lock. */
export function LockDiagram({ diagram, title }: { diagram: Diagram; title: string }) {
  const frame = useRef<HTMLDivElement>(null);
  const [room, setRoom] = useState(0);
  useLayoutEffect(() => {
    const sizes = new ResizeObserver(() => setRoom(frame.current?.clientWidth ?? 0));
    if (frame.current) sizes.observe(frame.current);
    return () => sizes.disconnect();
  }, []);
  const { x, width } = scale(diagram, room);
  useLayoutEffect(() => frame.current?.scrollTo(width, 0), [width, room]);

  const { bars = [], holds = [], marks = [] } = diagram;
  const states = diagram.states ?? [""];
  const rows = diagram.lanes.flatMap((lane) => rowsOf(bars.filter((bar) => bar.lane === lane)).map((row) => ({ lane, row })));
  const laneTop = (lane?: string) => rowHeight * rows.findIndex((row) => row.lane === lane) + barTop;
  const lockTop = (state = "") => rowHeight * (rows.length + Math.max(0, states.indexOf(state))) + barTop;
  const height = rowHeight * (rows.length + states.length) + 2;
  // In a panel that is too short for every lane, the lock's is the one to keep in sight.
  useLayoutEffect(() => frame.current?.closest(".body")?.scrollTo(0, height), [height]);
  return (
    <div class="diagram">
      <div class="lanes" aria-hidden="true">
        {rows.map(({ lane }, i) => (
          <div key={i}>{rows[i - 1]?.lane !== lane && <TerminalName name={lane} />}</div>
        ))}
        {states.map((state) => (
          <div key={state}>{state ? `${state} lock` : "Lock"}</div>
        ))}
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a picture that scrolls must take the keyboard */}
      <div class="frame" ref={frame} tabIndex={0} role="img" aria-label={`${title}. ${summary(diagram)}`}>
        <svg width={width} height={height} aria-hidden="true">
          {[...rows, ...states].map((_, i) => {
            const y = i * rowHeight + barTop + barHeight / 2;
            return <line key={i} class="track" x1={0} x2={width} y1={y} y2={y} />;
          })}
          {bars.map((bar, i) => {
            const middle = (x(bar.from) + x(bar.to)) / 2;
            const y = lockTop(holds.find((hold) => hold.from <= (bar.to ?? 0) && (hold.to ?? Infinity) >= bar.from)?.state);
            if (bar.outcome !== "refused") return null;
            return <path key={i} class="refusal" d={`M${middle} ${laneTop(bar.lane) + barHeight}V${y - 1}m-4 -5l4 5l4 -5`} />;
          })}
          {holds.map((hold, i) => (
            <g key={i} data-lane={hold.lane} class={`hold ${hold.kind}`}>
              {hold.lane && hold.kind === "held" && (
                <line x1={x(hold.from) + 3} x2={x(hold.from) + 3} y1={laneTop(hold.lane) + barHeight} y2={lockTop(hold.state)} />
              )}
              <Box span={hold} y={lockTop(hold.state)} x={x} kind="" />
              <text x={Math.max(x(hold.from), hold.to === undefined ? width - room : 0) + 7} y={lockTop(hold.state) + 13}>
                {holdLabel(hold)}
              </text>
            </g>
          ))}
          {rows.flatMap(({ row }, i) =>
            row.map((bar) => {
              const y = i * rowHeight + barTop;
              return (
                <g key={`${bar.lane} ${bar.from}`} data-lane={bar.lane} class={`run ${bar.outcome}`}>
                  <title>{bar.line}</title>
                  <Box span={bar} y={y} x={x} kind="" />
                  {bar.pauses?.map((pause) => (
                    <Box key={pause.from} span={pause} y={y} x={x} kind={pause.activity} />
                  ))}
                  <text x={Math.max(x(bar.from), bar.to === undefined ? width - room : 0) + 7} y={y + 13}>
                    {barLabel(bar)}
                  </text>
                </g>
              );
            }),
          )}
          {marks.map((mark, i) => (
            <g key={i} class={`moment ${mark.kind}`}>
              <line x1={x(mark.at)} x2={x(mark.at)} y1={laneTop(mark.lane) - 11} y2={laneTop(mark.lane) + 4} />
              <text x={x(mark.at) + 4} y={laneTop(mark.lane) - 3}>
                {mark.label}
              </text>
            </g>
          ))}
        </svg>
      </div>
    </div>
  );
}
