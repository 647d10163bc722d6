import { Check, Download } from "lucide-react";
import { useGet, useModels } from "../api/queries";
import type { Schemas } from "../api/types";
import { Greeting } from "../shell/Greeting";
import { Action, Button } from "../ui/buttons";
import { dotted, size } from "../ui/format";
import { Advice, Loaded, Section } from "../ui/states";
import { chooseModel, isPulling, pull } from "./Models";
import { switchVault, VaultRow } from "./vault";

const SUITS: Record<string, string> = {
  chat: "Recommended",
  fast: "Smaller and quicker",
  refine: "Larger and slower",
};

export default function FirstRun({ onDone }: { onDone: () => void }) {
  const known = useGet("/v1/kb/vault").data?.known ?? [];
  return (
    <>
      <Greeting title="Welcome to Hearth">
        <p>Two choices, which you can change later under System. Or just start typing.</p>
      </Greeting>
      <div className="column page">
        <Section title="A model that fits this machine">
          <Loaded query={useModels()}>{(state) => <ModelChoices state={state} />}</Loaded>
        </Section>
        <Section title="A vault for your notes">
          <ul className="rows">
            <VaultRow />
            {known.map((path) => (
              <li key={path} className="entry">
                <span className="grow">
                  {path}
                  <small>Known to Obsidian</small>
                </span>
                <Action aria-label={`Use ${path}`} run={() => switchVault(path)}>
                  Use
                </Action>
              </li>
            ))}
          </ul>
        </Section>
        <div className="row end">
          <Button className="primary" onClick={onDone}>
            Done
          </Button>
        </div>
      </div>
    </>
  );
}

function ModelChoices({ state }: { state: Schemas["ModelsState"] }) {
  const { models, offers, roles, budget, notices, status } = state;
  const current = roles.find(({ role }) => role === "chat")?.model;
  const usable = models.filter(({ chats, fits, remote }) => chats && fits && !remote);
  const wait =
    status === "starting"
      ? "Hearth is setting up. This can take a few minutes."
      : "No model is ready. Check that Ollama is running.";
  return (
    <>
      {budget && <p className="muted">Models may take {size(budget)} of memory here.</p>}
      {notices.map((notice) => (
        <p key={notice} className="muted">
          <Advice text={notice} />
        </p>
      ))}
      {!usable.length && !offers.length && <p className="hint">{wait}</p>}
      <ul className="rows">
        {usable.map(({ name, size: bytes }) => (
          <li key={name} className="entry">
            <span className="grow">
              {name}
              <small>Installed · {size(bytes)}</small>
            </span>
            {name === current ? (
              <span className="badge good">
                <Check /> Answers you
              </span>
            ) : (
              <Action aria-label={`Use ${name}`} run={() => chooseModel("chat", name)}>
                Use
              </Action>
            )}
          </li>
        ))}
        {offers.map(({ role, model, size: bytes }) => (
          <li key={role} className="entry">
            <span className="grow">
              {model}
              <small>{dotted(SUITS[role], bytes && size(bytes))}</small>
            </span>
            <Action
              icon={Download}
              aria-label={`Download and use ${model}`}
              disabled={isPulling(state, model)}
              run={() => pull(model, "chat")}
            >
              Download
            </Action>
          </li>
        ))}
      </ul>
    </>
  );
}
