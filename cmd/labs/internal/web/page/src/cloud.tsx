import { state } from "./connection";
import { show } from "./dialog";
import type { Agreement, Cloud } from "./protocol";
import { useValue } from "./value";

const verdicts: Record<Agreement, [words: string, tone: string]> = {
  in_sync: ["in sync", "faint"],
  behind: ["partial", "warn"],
  state_only: ["state only", "bad"],
  cloud_only: ["cloud only", "bad"],
  drifted: ["drifted", "warn"],
  unknown: ["unknown", "faint"],
};

function CloudTable({ cloud, whole }: { cloud: Cloud; whole: boolean }) {
  const { columns, objects } = cloud;
  if (!objects) return <p class="empty">The cloud is empty.</p>;
  const values = (object: string, setting: string) => columns.map((column) => column.objects[object]?.[setting]);
  const differs = (object: string, setting: string) => new Set(values(object, setting).filter((v) => v !== undefined)).size > 1;
  const settings = (object: string) =>
    [...new Set(columns.flatMap((column) => Object.keys(column.objects[object] ?? {})))]
      .filter((setting) => whole || differs(object, setting))
      .sort();
  return (
    <table class="cloud">
      <thead>
        <tr>
          <th>Object</th>
          {columns.map((column) => (
            <th key={column.name}>{column.name}</th>
          ))}
          <th>
            <span class="unseen">Verdict</span>
          </th>
        </tr>
      </thead>
      {objects.map(({ name, agreement }) => (
        <tbody key={name}>
          <tr>
            <th scope="row">{whole ? name : name.replace(/^cloud_/, "")}</th>
            {columns.map((column) => (
              <td key={column.name}>{column.unreadable ? "?" : column.objects[name] ? "●" : "–"}</td>
            ))}
            <td class={verdicts[agreement][1]}>{verdicts[agreement][0]}</td>
          </tr>
          {settings(name).map((setting) => (
            <tr key={setting} class={differs(name, setting) ? "setting warn" : "setting faint"}>
              <th scope="row">{setting}</th>
              {values(name, setting).map((value, i) => (
                <td key={i}>{value}</td>
              ))}
              <td />
            </tr>
          ))}
        </tbody>
      ))}
    </table>
  );
}

function AllSettings() {
  const cloud = useValue(state).view?.scene?.world.cloud;
  return cloud ? <CloudTable cloud={cloud} whole /> : null;
}

export function CloudPanel({ cloud }: { cloud: Cloud }) {
  return (
    <section class="panel" id="cloud" aria-label="Cloud and state">
      <div class="bar">
        <strong class="statuses">Cloud and state</strong>
        <button type="button" class="quiet" onClick={() => show("Cloud and state", <AllSettings />)}>
          Details
        </button>
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: text that scrolls must take the keyboard */}
      <div class="body" tabIndex={0}>
        <CloudTable cloud={cloud} whole={false} />
      </div>
    </section>
  );
}
