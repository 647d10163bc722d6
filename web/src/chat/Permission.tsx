import { ShieldAlert, ShieldQuestion } from "lucide-react";
import { useState } from "react";
import { api } from "../api/client";
import type { Schemas } from "../api/types";
import { Action } from "../ui/buttons";
import { Diff } from "../ui/Diff";

type PermissionRequest = Schemas["PermissionRequired"];
type Reach = Pick<Schemas["PermissionAnswer"], "scope" | "covers">;

const SUBJECT_CHARACTERS = 40;

function reachesOf({ tool, subjects }: PermissionRequest, always: string): [string, Reach][] {
  const listed = subjects.join(", ");
  const same = listed.length > SUBJECT_CHARACTERS ? "the same" : listed;
  return [
    ["This once", { scope: "once", covers: "call" }],
    [`In this chat: ${same}`, { scope: "session", covers: "call" }],
    [`In this chat: any use of ${tool}`, { scope: "session", covers: "tool" }],
    ["In this chat: all tools", { scope: "session", covers: "all" }],
    [`${always}: ${same}`, { scope: "always", covers: "call" }],
    [`${always}: any use of ${tool}`, { scope: "always", covers: "tool" }],
  ];
}

/** It never takes the focus: a key that was meant for the message must not allow anything. */
export function Permission({ request, inRun }: { request: PermissionRequest; inRun: boolean }) {
  const { request_id, tool, details, dangerous, warnings } = request;
  const [chosen, setChosen] = useState(0);
  const reaches = reachesOf(request, inRun ? "Always for this schedule" : "Always");
  const file = tool !== "bash" && details.match(/^--- (.*)\n\+\+\+ /)?.[1];

  async function answer(allow: boolean) {
    const body = { allow, ...reaches[chosen]![1] };
    await api.POST("/v1/agent/permission/{request_id}", { params: { path: { request_id } }, body });
    document.querySelector<HTMLElement>(".dock textarea")?.focus();
  }

  return (
    <section
      className={`permission card${dangerous ? " dangerous" : ""}`}
      role="alert"
      aria-label="Permission"
    >
      <h2>
        {dangerous ? <ShieldAlert /> : <ShieldQuestion />}
        {file ? `Change ${file}?` : tool === "bash" ? "Run this command?" : `Allow ${tool}?`}
      </h2>
      {file ? <Diff text={details} /> : <pre tabIndex={0}>{details}</pre>}
      {warnings.map((warning) => (
        <p key={warning}>{warning}</p>
      ))}
      <div className="row end">
        <select aria-label="For how long" value={chosen} onChange={({ target }) => setChosen(+target.value)}>
          {reaches.map(([label], index) => (
            <option key={label} value={index}>
              {label}
            </option>
          ))}
        </select>
        <Action run={() => answer(false)}>Deny</Action>
        <Action className={dangerous ? "" : "primary"} run={() => answer(true)}>
          Allow
        </Action>
      </div>
    </section>
  );
}
