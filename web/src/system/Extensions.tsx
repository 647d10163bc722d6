import { useState } from "react";
import { api } from "../api/client";
import { BUSY_POLL_MS, useGet } from "../api/queries";
import type { Schemas } from "../api/types";
import { Action, Button } from "../ui/buttons";
import { ask } from "../ui/dialogs";
import { FolderField } from "../ui/fields";
import { capitalised, count, dotted } from "../ui/format";
import { useSettled } from "../ui/hooks";
import { Loaded, Problem, Section } from "../ui/states";

const TONES = { ready: "good", failed: "bad", untrusted: "", disabled: "", starting: "" };

export function Extensions() {
  const [typed, setTyped] = useState("");
  const folder = useSettled(typed.trim(), 400) || null;
  return (
    <>
      <FolderField
        label="For chats that work in"
        placeholder="Hearth’s workspace"
        hint="A project’s folder can bring skills and servers of its own."
        onInput={({ currentTarget }) => setTyped(currentTarget.value)}
      />
      <Skills folder={folder} />
      <Servers folder={folder} />
    </>
  );
}

const Problems = ({ all }: { all: string[] }) => all.map((text) => <Problem key={text} text={text} />);

const Skills = ({ folder }: { folder: string | null }) => (
  <Section title="Skills">
    <Loaded query={useGet("/v1/agent/skills", { query: { working_dir: folder } })}>
      {({ items, problems }) => (
        <>
          <Problems all={problems} />
          <ul className="rows">
            {items.map(({ name, description, folder }) => (
              <li key={name} className="entry">
                <span className="grow">
                  {name}
                  <small>{description}</small>
                  <small>{folder}</small>
                </span>
              </li>
            ))}
          </ul>
          {!items.length && (
            <p className="hint">
              None yet. Tell Hearth “Learn this as a skill: …”, or put a folder with a <code>SKILL.md</code>{" "}
              in <code>~/.agents/skills</code>.
            </p>
          )}
        </>
      )}
    </Loaded>
  </Section>
);

function Servers({ folder }: { folder: string | null }) {
  const query = useGet(
    "/v1/agent/mcp",
    { query: { working_dir: folder } },
    {
      refetchInterval: ({ state }) =>
        !!state.data?.items.some(({ status }) => status === "starting") && BUSY_POLL_MS,
    },
  );
  return (
    <Section title="MCP servers" action={query.data?.digest && <Trust folder={folder} state={query.data} />}>
      <Loaded query={query}>
        {({ items, problems }) => (
          <>
            <Problems all={problems} />
            <ul className="rows">
              {items.map(({ name, file, target, status, problem, tools }) => (
                <li key={file + name} className="entry">
                  <span className="grow">
                    {name} <code>{target}</code>
                    <small>{dotted(tools && count(tools, "tool"), problem, file)}</small>
                  </span>
                  <span className={`badge ${TONES[status]}`}>{capitalised(status)}</span>
                </li>
              ))}
            </ul>
            {!items.length && (
              <p className="hint">
                None yet. List them in <code>mcp.json</code>, in Hearth’s data folder or in a project’s.
              </p>
            )}
          </>
        )}
      </Loaded>
    </Section>
  );
}

function Trust({ folder, state: { items, digest } }: { folder: string | null; state: Schemas["McpState"] }) {
  const untrusted = items.filter(({ status }) => status === "untrusted");
  const trust = (shown: string | null) =>
    api.POST("/v1/agent/mcp/trust", { body: { working_dir: folder, digest: shown } });
  const confirm = () =>
    ask({
      title: "Trust this project’s servers?",
      body: (
        <>
          <p>They run as you, outside the sandbox, until the file changes.</p>
          <pre className="wrapped">
            {untrusted.map(({ name, target }) => `${name}: ${target}`).join("\n")}
          </pre>
        </>
      ),
      submit: "Trust",
      dangerous: true,
      run: () => trust(digest),
    });
  return untrusted.length ? (
    <Button onClick={confirm}>Trust them</Button>
  ) : (
    <Action run={() => trust(null)}>Stop trusting</Action>
  );
}
