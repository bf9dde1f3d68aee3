import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { watching } from "./connection";
import { MarkedStep, SceneEnding } from "./ending";
import { announce, command } from "./messages";
import { Prose } from "./prose";
import type { Next, Scene, Texts } from "./protocol";
import { Checklist, HelpButtons, StepText } from "./step";
import { focusLesson } from "./terminal";

const nextLabels: Record<Next, string> = {
  question: "Next question",
  step: "Next step",
  after_miss: "Step missed: go on",
  scene: "Next scene",
  debrief: "See the debrief",
};

const endings: Partial<Record<Scene["phase"], string>> = {
  complete: "Scene complete.",
  broken: "That ends this attempt.",
  failed: "The lab could not go on.",
};

/** Tells a screen reader of each tick, verdict and new step. */
function useAnnouncements({ step, last, phase }: Scene): void {
  const verdicts: Record<string, string> = { right: "Right.", try_again: "Not that. Try again.", wrong: "That was not right." };
  const news = [
    last?.outcome === "passed" && `Passed: ${last.title}.`,
    step && `Step: ${step.text.Title}.`,
    ...(step?.checks ?? []).map((check) => check.passed && `Done: ${check.label}.`),
    step?.note,
    ...(step?.cautions ?? []),
    ...(step?.predictions ?? []).map((prediction) => prediction.answer && `Measured: ${prediction.answer}.`),
    step?.question && (verdicts[step.question.verdict] ?? step.question.ask),
    endings[phase],
  ].filter((item) => typeof item === "string");
  const told = useRef<string[]>([]);
  useEffect(() => {
    const fresh = news.filter((item) => !told.current.includes(item));
    told.current = news;
    if (fresh.length) announce(fresh.join(" ").replaceAll("`", ""));
  });
}

export function Lesson({ scene, texts }: { scene: Scene; texts: Texts }) {
  const { step } = scene;
  const text = useRef<HTMLDivElement>(null);
  const over = scene.phase === "broken" || scene.phase === "failed";
  useAnnouncements(scene);

  const place = `${scene.attempt} ${scene.at} ${over}`;
  const outcome = step?.observed && `${step.question?.id} ${step.question?.given}`;
  const help = (step?.hints?.length ?? 0) + (step?.shown ? 1 : 0);
  const reveal = (selector: string) =>
    [...(text.current?.querySelectorAll(selector) ?? [])].at(-1)?.scrollIntoView({ block: "nearest" });
  useLayoutEffect(() => text.current?.scrollTo(0, 0), [place]);
  useLayoutEffect(() => void (outcome && reveal(".outcome")), [outcome]);
  useLayoutEffect(() => void (help && reveal(".help")), [help]);
  // A button that has done its work goes, and must not take the keyboard with it.
  useLayoutEffect(() => {
    if (document.activeElement === document.body && !getSelection()?.toString()) focusLesson({ preventScroll: true });
  });

  const situation = <Prose nodes={texts.scene} />;
  return (
    <section class="panel lesson" id="lesson" aria-label="Lesson" tabIndex={-1}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: text that scrolls must take the keyboard */}
      <div class="text prose" ref={text} tabIndex={0}>
        {step ? (
          <>
            {scene.last ? (
              <p class="faint">
                <MarkedStep step={scene.last} />
              </p>
            ) : (
              <div class="situation">
                {scene.index === 0 && <Prose nodes={texts.intro} />}
                {situation}
              </div>
            )}
            <span class="eyebrow">
              Step {scene.at + 1} of {scene.steps}
            </span>
            <h2>{step.text.Title}</h2>
            <StepText step={step} texts={texts} />
            {scene.last && texts.scene && (
              <details class="situation" open={scene.drill}>
                <summary>The situation</summary>
                {situation}
              </details>
            )}
          </>
        ) : (
          <SceneEnding scene={scene} texts={texts} />
        )}
      </div>
      <div class="dock">
        {scene.phase === "setting_up" && <p class="faint">Setting the scene…</p>}
        {step && <Checklist step={step} />}
        <div class="row" inert={watching()}>
          {step && scene.phase === "playing" && !step.passed && !scene.next && <HelpButtons step={step} drill={scene.drill} />}
          {scene.next && (
            <button type="button" class="primary" data-wanted onClick={(event) => event.detail < 2 && command({ type: "next" })}>
              {nextLabels[scene.next]}
            </button>
          )}
          {over && (
            <button type="button" class="primary" data-wanted onClick={() => command({ type: "retry" })}>
              Retry the scene
            </button>
          )}
        </div>
      </div>
    </section>
  );
}
