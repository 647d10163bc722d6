import { Check, ChevronRight, CircleQuestionMark, Hand, LoaderCircle, X } from "lucide-react";
import { memo, useState } from "react";
import { Diff } from "../ui/Diff";
import type { Call } from "./turns";

const SUBJECTS = new Set(["note", "path", "query", "project", "command", "pattern", "url", "text", "which"]);
const SHOWN_CHARACTERS = 300;
const MARKS = {
  waiting: Hand,
  running: LoaderCircle,
  done: Check,
  failed: X,
  needs_input: CircleQuestionMark,
};

const rank = (key: string) => (SUBJECTS.has(key) ? 0 : key === "old" ? 1 : 2);
const getResultState = ({ outcome }: NonNullable<Call["result"]>) =>
  outcome === "success" ? "done" : outcome === "needs_input" ? outcome : "failed";
const asText = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value));

export const ToolCall = memo(
  ({ call: { name, args, result, output }, waiting }: { call: Call; waiting: boolean }) => {
    const [chosen, setChosen] = useState<boolean>();
    const state = result ? getResultState(result) : waiting ? "waiting" : "running";
    const open = chosen ?? (result ? !!result.diff : !!output);
    const Mark = MARKS[state];
    // The model gives its arguments in any order. What the call is about goes first.
    const given = Object.entries(args).sort(([a], [b]) => rank(a) - rank(b) || a.localeCompare(b));
    const about = (result?.diff ? given.slice(0, 1) : given).map(([, value]) => asText(value)).join(" › ");
    return (
      <details className={`fold call ${state}`} open={open}>
        <summary
          onClick={(event) => {
            event.preventDefault();
            setChosen(!open);
          }}
        >
          <ChevronRight className="chevron" />
          <b>
            {name
              .replace(/^mcp__/, "")
              .replaceAll("__", ": ")
              .replaceAll("_", " ")}
          </b>
          <span className="args">{about.slice(0, SHOWN_CHARACTERS)}</span>
          <Mark className="mark" role="img" aria-label={state.replace("_", " ")} />
        </summary>
        {open && chosen && !result?.diff && (
          <pre tabIndex={0} className="muted">
            {given.map(([key, value]) => `${key}: ${asText(value)}`).join("\n")}
          </pre>
        )}
        {open && result?.diff && <Diff text={result.diff} />}
        {open && !result?.diff && (result || output) && (
          <pre tabIndex={0} className={result ? undefined : "live"}>
            {result?.output ?? output}
          </pre>
        )}
      </details>
    );
  },
);
