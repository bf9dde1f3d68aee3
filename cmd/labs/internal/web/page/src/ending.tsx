import { Aside, Prose } from "./prose";
import type { Scene, StepMark, Texts } from "./protocol";
import { QuestionCard } from "./question";
import { Cautions } from "./step";
import { Timeline } from "./timeline";
import { plural } from "./words";

const marks: Record<StepMark["outcome"], [mark: string, tone: string, words: string]> = {
  passed: ["✓", "good", ""],
  missed: ["✗", "bad", ": missed"],
  undone: ["○", "", ": not done"],
  done: ["·", "", ""],
  unmarked: ["·", "", ": marked at the end"],
};

export function MarkedStep({ step }: { step: StepMark }) {
  const [mark, tone, words] = marks[step.outcome];
  return (
    <>
      <span class={`mark ${tone}`}>{mark}</span>
      {step.title}
      {words}
    </>
  );
}

/** What the lesson shows once a scene is complete, or cannot go on. */
export function SceneEnding({ scene, texts }: { scene: Scene; texts: Texts }) {
  if (scene.phase === "failed") {
    return (
      <>
        <h2 class="warn">The lab could not go on</h2>
        <p>This costs you no points.</p>
        <pre class="problem">{scene.why}</pre>
      </>
    );
  }
  const { ending } = scene;
  return (
    <>
      {scene.phase === "broken" ? <h2 class="bad">That ends this attempt</h2> : <h2 class="good">Scene complete</h2>}
      <Aside markdown={scene.why} tone="bad" />
      {ending && (
        <p class="faint">
          {ending.points} of {plural(ending.max, "point")}
          {scene.practice
            ? ". That was practice, and your score stays as it was."
            : !scene.retry_counts && ". This score stands. A retry is practice."}
        </p>
      )}
      {ending?.review?.map((step) => (
        <div key={step.title}>
          <h3>
            <MarkedStep step={step} /> ({step.points}/{step.max}
            {step.shown && ", solution shown"})
          </h3>
          {[...(step.predictions ?? []), ...(step.questions ?? [])].map((question) => (
            <QuestionCard key={question.id} question={question} />
          ))}
          <Cautions cautions={step.cautions} />
        </div>
      ))}
      {texts.closing && <h3>{ending?.remember.Title}</h3>}
      <Prose nodes={texts.closing} />
      {ending?.review && (
        <details>
          <summary>All that happened, from before you came</summary>
          <Timeline />
        </details>
      )}
      {scene.phase === "broken" && <p class="faint">Only the lab's own files were touched. A retry starts the scene afresh.</p>}
    </>
  );
}
