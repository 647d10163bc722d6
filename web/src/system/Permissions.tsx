import { ShieldCheck } from "lucide-react";
import { Link } from "wouter";
import { chatAddress } from "../addresses";
import { api } from "../api/client";
import { useGet } from "../api/queries";
import { Action } from "../ui/buttons";
import { Empty, Loaded, Section } from "../ui/states";

export const Permissions = () => (
  <Loaded query={useGet("/v1/agent/rules")}>
    {({ items }) =>
      items.length ? (
        <Section title="Rules">
          <p className="muted">Hearth asks about anything that no rule covers.</p>
          <ul className="rows">
            {items.map(({ id, allow, tool, subject, session_id }) => (
              <li key={id} className="entry">
                <span className={allow ? "badge good" : "badge bad"}>{allow ? "Allow" : "Deny"}</span>
                <span className="grow">
                  {tool === "*" ? "All tools" : tool} {subject && <code>{subject}</code>}
                  <small>
                    {session_id ? <Link href={chatAddress(session_id)}>In one chat</Link> : "Always"}
                  </small>
                </span>
                <Action run={() => api.DELETE("/v1/agent/rules/{id}", { params: { path: { id } } })}>
                  Revoke
                </Action>
              </li>
            ))}
          </ul>
        </Section>
      ) : (
        <Empty icon={ShieldCheck} title="Hearth asks every time">
          <p>
            When it asks to run a command or change a file, answer for the chat or for always. That rule shows
            here.
          </p>
        </Empty>
      )
    }
  </Loaded>
);
