import { EyeOff, Pencil, Pin, PinOff, Trash2, Undo2, X } from "lucide-react";
import { useEffect, useRef } from "react";
import { Link } from "wouter";
import { address, chatAddress, memoryAddress } from "../addresses";
import { api } from "../api/client";
import { useGet } from "../api/queries";
import type { Memory } from "../api/types";
import { Action, Button } from "../ui/buttons";
import { capitalised, day, dotted, moment } from "../ui/format";
import { Loaded, Section } from "../ui/states";
import { changeFact, editFact, erase } from "./actions";
import type { Filter } from "./Filters";

const MOST_SOURCES = 20;
const SOURCE_CHARACTERS = 600;
const STANDING = {
  live: "",
  replaced: "A newer fact has taken its place.",
  archived: "Archived: search finds it, but Hearth no longer brings it up.",
  forgotten: "Forgotten: Hearth neither finds nor recalls it.",
};

export const speakerOf = ({ speaker }: Memory) =>
  ({ user: "You", assistant: "Hearth" })[speaker.toLowerCase()] ?? speaker;

export function Detail({ id, filter }: { id: number; filter: Filter }) {
  const query = useGet("/v1/memory/{id}", { path: { id } });
  const pane = useRef<HTMLElement>(null);
  const list = address("/memory", filter);

  useEffect(() => pane.current!.focus(), []);

  return (
    <section className="detail" aria-label="This memory" ref={pane} tabIndex={-1}>
      <div className="row">
        <span className="grow eyebrow">{query.data && capitalised(query.data.kind)}</span>
        <Link className="button icon" href={list} aria-label="Close">
          <X />
        </Link>
      </div>
      {query.error?.status === 404 ? (
        <p>This has been erased. Search for what is still remembered.</p>
      ) : (
        <Loaded query={query}>{(memory) => <Shown memory={memory} filter={filter} />}</Loaded>
      )}
    </section>
  );
}

function Shown({ memory, filter }: { memory: Memory; filter: Filter }) {
  const { id, kind, text, state, pinned, category, subcategory } = memory;
  const params = { path: { id } };
  const isFact = kind === "fact";
  const isInUse = state === "live" || state === "archived";
  return (
    <>
      <blockquote className={isFact ? "fact" : undefined}>{text}</blockquote>
      {isFact ? (
        category && (
          <p className="muted">{[capitalised(category), subcategory].filter(Boolean).join(" › ")}</p>
        )
      ) : (
        <Origin message={memory} />
      )}
      {STANDING[state] && <p className="muted">{STANDING[state]}</p>}
      <div className="row wrap">
        {state !== "live" && (
          <Action icon={Undo2} run={() => api.POST("/v1/memory/{id}/restore", { params })}>
            Restore
          </Action>
        )}
        {isFact && isInUse && (
          <>
            <Button icon={Pencil} onClick={() => editFact(memory, filter)}>
              Edit
            </Button>
            <Action icon={pinned ? PinOff : Pin} run={() => changeFact(id, { pinned: !pinned })}>
              {pinned ? "Unpin" : "Pin"}
            </Action>
            <Action
              icon={EyeOff}
              title="Can be undone"
              run={() => api.POST("/v1/memory/{id}/forget", { params })}
            >
              Forget
            </Action>
          </>
        )}
        <Button icon={Trash2} onClick={() => erase(memory, filter)}>
          Erase
        </Button>
      </div>
      {isFact ? <Past id={id} filter={filter} /> : <Drawn from={memory} filter={filter} />}
    </>
  );
}

function Drawn({ from: { id, conversation }, filter }: { from: Memory; filter: Filter }) {
  const ofChat = useGet("/v1/memory", { query: { kind: "fact", conversation, limit: 1000 } }).data?.items;
  const facts = ofChat?.filter(({ message_id }) => message_id === id);
  if (!facts?.length) return null;
  return (
    <Section title="Facts from it">
      <ul className="rows">
        {facts.map((fact) => (
          <li key={fact.id}>
            <Link className="entry" href={memoryAddress(fact.id, filter)}>
              {fact.text}
            </Link>
          </li>
        ))}
      </ul>
    </Section>
  );
}

const Past = ({ id, filter }: { id: number; filter: Filter }) => (
  <Loaded query={useGet("/v1/memory/{id}/history", { path: { id } })}>
    {({ versions, sources, entities }) => (
      <>
        {entities.length > 0 && (
          <p className="row wrap">
            {entities.map(({ id: entity, name }) => (
              <Link key={entity} className="tag" href={address("/memory", { entity })}>
                {name}
              </Link>
            ))}
          </p>
        )}
        <Section title="Where it came from">
          {sources.slice(0, MOST_SOURCES).map((message) => (
            <div key={message.id} className="card stack">
              {message.origin !== "saved" && (
                <p className="source">{message.text.slice(0, SOURCE_CHARACTERS)}</p>
              )}
              <Origin message={message} />
            </div>
          ))}
        </Section>
        {versions.length > 1 && (
          <Section title="How it changed">
            <ol className="timeline">
              {versions.map((version) => (
                <li key={version.id} className={version.state === "live" ? "done" : undefined}>
                  {version.id === id ? (
                    version.text
                  ) : (
                    <Link href={memoryAddress(version.id, filter)}>{version.text}</Link>
                  )}
                  <small>
                    {day(version.at)} · {version.state === "live" ? "current" : version.state}
                  </small>
                </li>
              ))}
            </ol>
          </Section>
        )}
      </>
    )}
  </Loaded>
);

function Origin({ message }: { message: Memory }) {
  const { origin, at, conversation, source_id } = message;
  const [session, event] = source_id.split(":");
  const isFromChat = origin !== "imported" && session === conversation && /^[0-9a-f]{32}$/.test(session);
  const how =
    { saved: "saved by hand", withdrawn: "edited since, so no longer recalled", model: "" }[origin] ?? origin;
  return (
    <small className="muted">
      {dotted(speakerOf(message), how, moment(at))}
      {isFromChat && (
        <>
          {" · "}
          <Link href={chatAddress(session, Number(event))}>Open the chat</Link>
        </>
      )}
    </small>
  );
}
