import type { ComponentChildren } from "preact";
import { ClassControls } from "./classmates";
import { hosted } from "./connection";
import { confirmThen, show } from "./dialog";
import { Help } from "./help";
import { command } from "./messages";
import type { View } from "./protocol";
import { dark, switchTheme } from "./theme";
import { useValue } from "./value";

export function Header({ children, inLab }: { children: ComponentChildren; inLab?: boolean }) {
  return (
    <header class="top">
      {children}
      <ClassControls inLab={inLab} />
      <button type="button" class="quiet" onClick={switchTheme} aria-label={`${useValue(dark) ? "Light" : "Dark"} theme`}>
        {dark.now ? "Light" : "Dark"}
      </button>
      <button type="button" class="quiet" onClick={() => show("Help", <Help />)}>
        Help
      </button>
    </header>
  );
}

const links = { joining: "", joined: "good", refused: "bad", offline: "warn" };

export function LabHeader({ view, children }: { view: View; children?: ComponentChildren }) {
  const { lab, scene, score } = view;
  const role = useValue(hosted)?.role;
  const leave = () => void command({ type: "course" });
  const askToLeave = () =>
    confirmThen("Leave this lab?", "Finished scenes are kept. This one starts from its beginning next time.", "Leave", leave);
  return (
    <Header inLab>
      {role !== "B" && role !== "watch" && (
        <button type="button" class="quiet" onClick={!scene || scene.done ? leave : askToLeave}>
          ‹ Course
        </button>
      )}
      <h1>
        {!hosted.now && <span class="faint">{lab.title} / </span>}
        {scene?.text.Title ?? "Debrief"}
      </h1>
      <span class="dots" role="img" aria-label={`${score.complete} of ${score.scenes} scenes complete`}>
        {view.results.map((result, i) => (
          <i
            key={result.id}
            title={result.title}
            class={`${result.complete ? "done" : ""} ${i === scene?.index ? "here" : ""}`}
          />
        ))}
      </span>
      <span id="score">
        <strong>
          {score.points}/{score.max}
        </strong>{" "}
        points
      </span>
      {view.unsaved && <span class="tag bad">not saved</span>}
      <span class="statuses faint target">
        {lab.tool !== "none" && `${scene?.backend ?? lab.backend} · ${lab.tool} ${lab.tool_version}`}
      </span>
      {scene?.practice && <span class="tag warn">practice</span>}
      {view.class && (
        <>
          <span class={`tag ${links[view.class.link]}`}>{view.class.link}</span>
          <button
            type="button"
            class={view.class.hand ? "primary" : ""}
            onClick={() => command({ type: "hand", up: !view.class?.hand })}
          >
            {view.class.hand ? "Lower your hand" : "Raise your hand"}
          </button>
        </>
      )}
      {children}
    </Header>
  );
}
