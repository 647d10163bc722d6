import { Archive, Brain, Briefcase, EyeOff, History, MapPin, MessagesSquare, Pin, User } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { address } from "../addresses";
import { useGet, usePages } from "../api/queries";
import type { Category } from "../api/types";
import { Button } from "../ui/buttons";
import { capitalised, number } from "../ui/format";

export type Filter = { view?: string; category?: Category; entity?: string };

const FACTS = { kind: "fact", state: "live" } as const;
const ENTITY_ICONS = { person: User, place: MapPin, project: Briefcase };
const VIEWS = {
  facts: {
    title: "Facts",
    icon: Brain,
    query: FACTS,
    whenEmpty:
      "Tell Hearth about yourself, or say “Remember that…”. It picks out facts while the chat is quiet.",
  },
  pinned: {
    title: "Pinned",
    icon: Pin,
    query: { ...FACTS, pinned: true },
    whenEmpty: "Pin a fact, and every new chat starts out knowing it.",
  },
  messages: {
    title: "All that was said",
    icon: MessagesSquare,
    query: { kind: "message" },
    whenEmpty: "Start a chat. Every message is kept here, word for word.",
  },
  replaced: {
    title: "Replaced",
    icon: History,
    query: { kind: "fact", state: "replaced" },
    whenEmpty: "When you correct a fact, the earlier one is kept here.",
  },
  archived: {
    title: "Archived",
    icon: Archive,
    query: { kind: "fact", state: "archived" },
    whenEmpty: "Old plans come here after a time, and can be restored.",
  },
  forgotten: {
    title: "Forgotten",
    icon: EyeOff,
    query: { kind: "fact", state: "forgotten" },
    whenEmpty: "What you tell Hearth to forget waits here, until you restore or erase it.",
  },
} as const;

export function listingOf({ view = "facts", category, entity }: Filter) {
  const { title, query, whenEmpty } = VIEWS[view as keyof typeof VIEWS] ?? VIEWS.facts;
  const narrowed = { ...query, category, entity: entity ? Number(entity) : undefined };
  return { title: category ? capitalised(category) : title, query: narrowed, whenEmpty };
}

export const useEntities = () => usePages("/v1/memory/entities", { limit: 40 });

export function Filters({ filter, onChoose }: { filter: Filter; onChoose: () => void }) {
  const categories = useGet("/v1/memory/categories").data?.items.filter(({ category }) => category) ?? [];
  const entities = useEntities();

  function item(to: Filter, label: ReactNode) {
    const href = address("/memory", to);
    return (
      <Link
        key={href}
        className="item"
        href={href}
        aria-current={href === address("/memory", filter) && "page"}
        onClick={onChoose}
      >
        {label}
      </Link>
    );
  }

  return (
    <nav className="side-list" aria-label="Kinds of memory">
      {Object.entries(VIEWS).map(([view, { title, icon: Icon }]) =>
        item(
          view === "facts" ? {} : { view },
          <>
            <Icon /> {title}
          </>,
        ),
      )}
      {categories.length > 0 && <h2>Categories</h2>}
      {categories.map(({ category, facts }) =>
        item(
          { category: category! },
          <>
            <span>{capitalised(category!)}</span> <small>{number(facts)}</small>
          </>,
        ),
      )}
      {!!entities.data?.length && <h2>People, places and projects</h2>}
      {entities.data?.map(({ id, name, kind, facts }) => {
        const Icon = ENTITY_ICONS[kind];
        return item(
          { entity: `${id}` },
          <>
            <Icon /> <span>{name}</span> <small>{number(facts)}</small>
          </>,
        );
      })}
      {entities.more && (
        <Button className="quiet" onClick={() => entities.more!()}>
          More
        </Button>
      )}
    </nav>
  );
}
