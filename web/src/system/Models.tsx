import { Download } from "lucide-react";
import { api } from "../api/client";
import { useModels } from "../api/queries";
import type { Role, Schemas } from "../api/types";
import { act, Action, Button } from "../ui/buttons";
import { ask } from "../ui/dialogs";
import { Field } from "../ui/fields";
import { capitalised, dotted, number, size } from "../ui/format";
import { Advice, Loaded, Progress, Section } from "../ui/states";

type State = Schemas["ModelsState"];

const PURPOSES: Record<Role, string> = {
  chat: "Answers you",
  fast: "Draws facts and writes summaries",
  refine: "Refines notes, and is the chat’s large model",
  voice: "Answers what is spoken",
  vision: "Looks at images",
  code: "Works on code",
  reasoning: "Thinks hard problems through",
  architect: "Writes plans",
  executor: "Does a plan’s changes and commands",
  researcher: "Looks things up, and writes up research",
  debugger: "Takes over a task that has failed",
  general: "Does a plan’s thinking and writing",
};

export const chooseModel = (role: Role, model: string | null) =>
  api.PUT("/v1/modelmgr/roles/{role}", { params: { path: { role } }, body: { model } });

export const pull = (model: string, role?: Role) => api.POST("/v1/modelmgr/pull", { body: { model, role } });

export const isPulling = ({ progress }: State, model: string) =>
  progress.some(({ step }) => step.endsWith(` ${model}`));

const pullAnother = () =>
  ask({
    title: "Download a model",
    body: <Field label="Its name in Ollama’s library" name="model" required placeholder="gemma4:e2b" />,
    submit: "Download",
    run: (field) => pull(field("model")),
  });

export const Models = () => (
  <Loaded query={useModels()}>
    {(state) => (
      <>
        <Section
          title="Installed"
          action={
            <Button icon={Download} onClick={pullAnother}>
              Download a model
            </Button>
          }
        >
          <Budget state={state} />
          <Installed state={state} />
        </Section>
        {state.roles.length > 0 && (
          <Section title="Roles">
            <ul className="rows">
              {state.roles.map((role) => (
                <RoleRow key={role.role} state={state} {...role} />
              ))}
            </ul>
          </Section>
        )}
        {state.notices.map((notice) => (
          <p key={notice} className="muted">
            <Advice text={notice} />
          </p>
        ))}
      </>
    )}
  </Loaded>
);

function Budget({ state: { budget, budget_source, resident_bytes } }: { state: State }) {
  if (!budget) return null;
  return (
    <div className="card stack">
      <Progress
        label="Memory for models"
        detail={`${size(resident_bytes)} of ${size(budget)}`}
        done={resident_bytes}
        total={budget}
      />
      <small className="muted">{capitalised(budget_source)}.</small>
    </div>
  );
}

function Installed({ state }: { state: State }) {
  const { models, offers, status } = state;
  if (!models.length && !offers.length) {
    return (
      <p className="hint">
        {status === "starting"
          ? "Hearth is setting up its first model."
          : "No model is listed. Start Ollama, or download one."}
      </p>
    );
  }
  return (
    <ul className="rows">
      {models.map(({ name, size: bytes, resident, remote, chats, fits, policy }) => (
        <li key={name} className="entry">
          <span className="grow">
            {name}
            <small>
              {dotted(
                size(bytes),
                remote && "runs elsewhere",
                !chats && "embeddings only",
                !fits && "too large for this machine",
              )}
            </small>
            {policy && (
              <small>
                Turn policy: {policy.name}, {policy.description}
              </small>
            )}
          </span>
          {resident && <span className="badge good">Loaded</span>}
        </li>
      ))}
      {offers.map(({ role, model, size: bytes }) => (
        <li key={role} className="entry">
          <span className="grow">
            {model}
            <small>Not installed. It fits, and would take the {role} role.</small>
          </span>
          <Action
            icon={Download}
            disabled={isPulling(state, model)}
            aria-label={`Download ${model}`}
            run={() => pull(model)}
          >
            {bytes ? size(bytes) : "Download"}
          </Action>
        </li>
      ))}
    </ul>
  );
}

function RoleRow({ role, model, note, context_length, state }: Schemas["RoleState"] & { state: State }) {
  return (
    <li className="entry">
      <label className="grow" htmlFor={role}>
        {capitalised(role)}
        <small>
          {PURPOSES[role]}
          {role === "chat" && context_length && `, with a window of ${number(context_length)} tokens`}.{" "}
          {note && <Advice text={note} />}
        </small>
      </label>
      <select
        id={role}
        value={state.chosen[role] ?? ""}
        onChange={({ target }) => act(() => chooseModel(role, target.value || null))}
      >
        <option value="">{state.chosen[role] ? "Automatic" : `Automatic: ${model ?? "none"}`}</option>
        {state.models
          .filter(({ chats }) => chats)
          .map(({ name, fits }) => (
            <option key={name} disabled={!fits}>
              {name}
            </option>
          ))}
      </select>
    </li>
  );
}
