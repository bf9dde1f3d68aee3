import "@xterm/xterm/css/xterm.css";
import "./style/theme.css";
import "./style/controls.css";
import "./style/lesson.css";
import "./style/workbench.css";
import "./style/diagram.css";
import "./style/pages.css";

import { render } from "preact";
import { hosted, link, start, state } from "./connection";
import { CoursePage, OpeningPage } from "./course";
import { DebriefPage } from "./debrief";
import { Dialog } from "./dialog";
import { NamePage, TurnedAwayPage, WaitingPage } from "./lobby";
import { Banner, followNotices, Messages } from "./messages";
import { followTheme } from "./theme";
import { useValue } from "./value";
import { Workbench } from "./workbench";

function Page() {
  const { course, opening, problem, choice, run, view, texts } = useValue(state);
  const [inClass, status] = [useValue(hosted), useValue(link)];
  document.title = view ? `${view.scene?.text.Title ?? "Debrief"} · ${view.lab.title}` : "labs";
  if (status === "nameless") return <NamePage />;
  if (status === "turned_away") return <TurnedAwayPage />;
  if (inClass && inClass.phase !== "playing") return <WaitingPage hosted={inClass} />;
  if (run && texts && view?.scene)
    return <Workbench key={`${run} ${inClass?.visit}`} run={run} view={view} scene={view.scene} texts={texts} />;
  if (choice && texts && view?.debrief) return <DebriefPage opened={choice} view={view} debrief={view.debrief} texts={texts} />;
  return course ? <CoursePage course={course} problem={problem} /> : <OpeningPage opening={opening} />;
}

/** In a shell, Ctrl-W deletes a word. A page cannot take that key, but it can have the browser ask. */
function guardCtrlW(): void {
  let held = false;
  for (const type of ["keydown", "keyup"] as const) {
    addEventListener(type, (event) => (held = event.ctrlKey && !!document.activeElement?.closest(".shell")), true);
  }
  addEventListener("beforeunload", (event) => held && event.preventDefault());
}

followTheme();
followNotices();
guardCtrlW();
start();
render(
  <>
    <Banner />
    <Page />
    <Messages />
    <Dialog />
  </>,
  document.getElementById("app") as HTMLElement,
);
