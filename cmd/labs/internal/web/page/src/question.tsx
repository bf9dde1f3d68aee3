import { useState } from "preact/hooks";
import { state, watching } from "./connection";
import { confirmThen } from "./dialog";
import { command } from "./messages";
import { Aside } from "./prose";
import type { Question } from "./protocol";
import { Inline } from "./words";

const maxAnswer = 500;

export function isOpen(question?: Question): boolean {
  return question?.verdict === "unanswered" || question?.verdict === "try_again";
}

function give(question: Question, text: string): void {
  const send = () => void command({ type: "answer", name: question.id, text });
  if (question.once) confirmThen("Is this your one answer?", text, "Answer", send);
  else send();
}

export function QuestionCard({ question }: { question: Question }) {
  const noun = question.prediction ? "Predict" : "Question";
  return (
    <fieldset disabled={watching()} class={isOpen(question) ? "card open" : "card"}>
      <legend>
        <span class="eyebrow">{question.count > 1 ? `${noun} ${question.index + 1} of ${question.count}` : noun}</span>
        <Inline text={question.ask} />
      </legend>
      {isOpen(question) && question.once && <p class="warn">You get one answer. Give it before you repair anything.</p>}
      {isOpen(question) && (question.options ? <Options question={question} /> : <AnswerBox question={question} />)}
      {question.prediction ? <Measurement question={question} /> : <Verdict question={question} />}
    </fieldset>
  );
}

function Options({ question }: { question: Question }) {
  return (
    <div class="options">
      {question.options?.map((option, i) => (
        <button
          type="button"
          key={option}
          class={option === question.given ? "tried" : ""}
          data-wanted={i === 0 ? "" : undefined}
          // The second half of a double click would land on the next question.
          onClick={(event) => event.detail < 2 && give(question, option)}
        >
          <Inline text={option} />
        </button>
      ))}
    </div>
  );
}

function AnswerBox({ question }: { question: Question }) {
  const [text, setText] = useState("");
  const lockID = /\bID\b/.test(question.ask) && state.now.view?.scene?.lock_id;
  const submit = (event: Event) => {
    event.preventDefault();
    if (text.trim()) give(question, text.trim());
  };
  return (
    <form class="answer" onSubmit={submit}>
      <input
        type="text"
        aria-label="Your answer"
        data-wanted
        value={text}
        maxLength={maxAnswer}
        autocomplete="off"
        autocapitalize="off"
        spellcheck={false}
        onInput={(event) => setText(event.currentTarget.value)}
      />
      <button type="submit" class="primary">
        Answer
      </button>
      {lockID && (
        <button type="button" class="quiet" onClick={() => setText(lockID)}>
          Paste the last lock ID
        </button>
      )}
    </form>
  );
}

function Said({ label, text, mark = "", tone = "" }: { label: string; text: string; mark?: string; tone?: string }) {
  return (
    <p class="said">
      <span class={`mark ${tone}`}>{mark}</span>
      <span>
        <span class="faint">{label}: </span>
        <strong>
          <Inline text={text} />
        </strong>
      </span>
    </p>
  );
}

/** A prediction is never marked, so a miss is a surprise and not a cross. */
function Measurement({ question }: { question: Question }) {
  const measured = question.verdict === "right" || question.verdict === "wrong";
  const [mark, tone] = question.verdict === "right" ? ["✓", "good"] : ["≠", "warn"];
  return (
    <>
      {question.given && <Said label="You said" text={question.given} mark={measured ? mark : "·"} tone={measured ? tone : ""} />}
      {measured && <Said label="Measured" text={question.answer || "nothing"} />}
      <Aside markdown={question.why} />
    </>
  );
}

function Verdict({ question }: { question: Question }) {
  const given = question.given ?? "";
  switch (question.verdict) {
    case "right":
      return (
        <>
          <Said label="Right" text={given} mark="✓" tone="good" />
          <Aside markdown={question.why} tone="good" />
        </>
      );
    case "try_again":
      return (
        <>
          <Said label="Try again. It is not" text={given} mark="✗" tone="bad" />
          <Aside markdown={question.why} tone="bad" />
        </>
      );
    case "wrong":
      return (
        <>
          <Said label="You said" text={given || "nothing in time"} mark="✗" tone="bad" />
          <Aside markdown={question.why} tone="bad" />
          {question.answer && <Said label="Right answer" text={question.answer} />}
          <Aside markdown={question.answer_why} />
        </>
      );
    default:
      return null;
  }
}
