import { Plus } from "lucide-react";
import { api, replyOf } from "../api/client";
import { useGet } from "../api/queries";
import type { Schemas } from "../api/types";
import { Button, CopyButton } from "../ui/buttons";
import { ask } from "../ui/dialogs";
import { Checkbox, Field } from "../ui/fields";
import { Loaded, Section } from "../ui/states";

type Scope = Schemas["Grant"]["scopes"][number];

const SCOPES: Record<Scope, string> = {
  "notes:read": "Read public notes",
  "notes:write": "Write notes",
  memory: "Search and add to memory",
  chat: "Chat, without files or commands",
};

const showToken = (token: string) =>
  ask({
    title: "Copy the token now",
    body: (
      <>
        <p>Hearth keeps only its hash, so it cannot show it again.</p>
        <div className="card row">
          <code className="grow">{token}</code>
          <CopyButton text={token} />
        </div>
      </>
    ),
    submit: "Close",
  });

const createToken = () =>
  ask({
    title: "New token",
    body: (
      <>
        <Field label="Who is it for?" name="name" required maxLength={100} placeholder="Claude Code" />
        <div role="group" aria-label="What it may do">
          {Object.entries(SCOPES).map(([scope, label]) => (
            <Checkbox
              key={scope}
              label={label}
              name="scopes"
              value={scope}
              defaultChecked={scope === "notes:read"}
              disabled={scope === "notes:read"}
            />
          ))}
        </div>
      </>
    ),
    submit: "Create",
    async run(field, form) {
      const body = { name: field("name"), scopes: form.getAll("scopes") as Scope[] };
      showToken((await replyOf(api.POST("/v1/tokens", { body }))).token);
    },
  });

const revoke = ({ id, name }: Schemas["Grant"]) =>
  ask({
    title: `Revoke “${name}”?`,
    body: <p>Whatever uses it stops working at once.</p>,
    submit: "Revoke",
    dangerous: true,
    run: () => api.DELETE("/v1/tokens/{id}", { params: { path: { id } } }),
  });

const signOut = () =>
  ask({
    title: "Sign out every browser?",
    body: (
      <p>
        This one too. Run <code>hearth open</code> to sign in again.
      </p>
    ),
    submit: "Sign out",
    dangerous: true,
    run: () => api.DELETE("/v1/browsers"),
  });

export const Tokens = () => (
  <>
    <Section
      title="For scripts and other agents"
      action={
        <Button icon={Plus} onClick={createToken}>
          New token
        </Button>
      }
    >
      <p className="muted">
        A token opens the <a href="/docs">API</a> and the MCP server at <code>{location.origin}/mcp</code>. It
        never sees a private note.
      </p>
      <Loaded query={useGet("/v1/tokens")}>
        {({ items }) =>
          items.length ? (
            <ul className="rows">
              {items.map((grant) => (
                <li key={grant.id} className="entry">
                  <span className="grow">
                    {grant.name}
                    <small>{grant.scopes.map((scope) => SCOPES[scope]).join(" · ")}</small>
                  </span>
                  <Button onClick={() => revoke(grant)}>Revoke</Button>
                </li>
              ))}
            </ul>
          ) : (
            <p className="hint">None yet. Make one for each program, so that you can revoke it alone.</p>
          )
        }
      </Loaded>
    </Section>
    <Section title="Browsers" action={<Button onClick={signOut}>Sign out everywhere</Button>}>
      <p className="muted">A browser stays signed in through restarts.</p>
    </Section>
  </>
);
