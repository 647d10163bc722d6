import { useEffect, useId, useRef, useState, type SubmitEvent, type ReactNode } from "react";
import { refresh } from "../api/queries";
import { Problem } from "./states";
import { Store, useStore } from "./store";

interface Question {
  title: string;
  /** Text, and inputs with names. */
  body?: ReactNode;
  submit: string;
  dangerous?: boolean;
  /** If it throws, the dialog stays open and says why. Without it, the dialog only informs. */
  run?: (field: (name: string) => string, form: FormData) => unknown;
}

const asked = new Store<Question | undefined>(undefined);

export const ask = (question: Question) => asked.set(question);

export function Dialogs() {
  const question = useStore(asked);
  return question && <Dialog key={question.title} question={question} />;
}

function Dialog({ question }: { question: Question }) {
  const { title, body, submit, dangerous, run } = question;
  const dialog = useRef<HTMLDialogElement>(null);
  const [busy, setBusy] = useState(false);
  const [problem, setProblem] = useState<string>();
  const titleId = useId();

  useEffect(() => {
    dialog.current!.showModal();
    dialog.current!.querySelector<HTMLInputElement>("input[type=text]:focus")?.select();
  }, []);

  async function onSubmit(event: SubmitEvent<HTMLFormElement>) {
    event.preventDefault();
    if (busy) return;
    const form = new FormData(event.currentTarget);
    setBusy(true);
    try {
      await run?.((name) => String(form.get(name) ?? "").trim(), form);
      dialog.current?.close();
      void refresh();
    } catch (error) {
      setProblem((error as Error).message);
    }
    setBusy(false);
  }

  return (
    <dialog
      ref={dialog}
      aria-labelledby={titleId}
      onClose={() => asked.value === question && asked.set(undefined)}
    >
      <form onSubmit={onSubmit}>
        <h2 id={titleId}>{title}</h2>
        {body}
        <Problem text={problem} />
        <div className="row end">
          {run && (
            <button type="button" onClick={() => dialog.current!.close()}>
              Cancel
            </button>
          )}
          <button className={dangerous ? "danger" : "primary"} aria-busy={busy}>
            {submit}
          </button>
        </div>
      </form>
    </dialog>
  );
}
