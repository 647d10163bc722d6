import { keepPreviousData } from "@tanstack/react-query";
import { Brain, Download, Pin, Plus, SearchX, Trash2, Upload } from "lucide-react";
import { useState, type ReactNode } from "react";
import { Link } from "wouter";
import { memoryAddress, useAddressQuery } from "../addresses";
import { useGet, usePages } from "../api/queries";
import type { Memory } from "../api/types";
import { Header, Side } from "../shell/Frame";
import { Button } from "../ui/buttons";
import { SearchBox } from "../ui/fields";
import { capitalised, day, dotted } from "../ui/format";
import { useSettled } from "../ui/hooks";
import { Menu } from "../ui/Menu";
import { Empty, Loaded } from "../ui/states";
import { VirtualList } from "../ui/VirtualList";
import { addFact, editEntity, eraseAll } from "./actions";
import { Detail, speakerOf } from "./Detail";
import { Filters, listingOf, useEntities, type Filter } from "./Filters";
import { ImportProgress, importFile } from "./Import";
import "./memory.css";

const ROW_PIXELS = 64;
const RESULTS = 40;
const SHOWN_CHARACTERS = 400;

export default function MemoryPage() {
  const { id, ...filter } = Object.fromEntries(useAddressQuery()) as Filter & { id?: string };
  const [typed, setTyped] = useState("");
  const q = useSettled(typed.trim());
  const entity = useEntities().data?.find((each) => `${each.id}` === filter.entity);
  const { title, query, whenEmpty } = listingOf(filter);
  const list = { filter, chosen: Number(id) };

  return (
    <>
      <Side>
        <Filters filter={filter} onChoose={() => setTyped("")} />
      </Side>
      <Header title={q ? "Search" : (entity?.name ?? title)} detail={entity?.aliases.join(", ")}>
        {entity && <Button onClick={() => editEntity(entity)}>Edit names</Button>}
        <Button icon={Plus} onClick={addFact}>
          Add
        </Button>
        <Menu
          label="More for memory"
          items={[
            ["Import chats", Upload, importFile],
            ["Export everything", Download, () => location.assign("/v1/memory/export")],
            ["Erase everything", Trash2, eraseAll],
          ]}
        />
      </Header>
      <div className={id ? "memory split" : "memory"}>
        <div className="memories">
          <div className="column stack">
            <SearchBox label="Search all that was said" value={typed} onChange={setTyped} />
            <ImportProgress />
          </div>
          {q ? (
            <Found q={q} {...list} />
          ) : (
            <Listed key={JSON.stringify(query)} query={query} whenEmpty={whenEmpty} {...list} />
          )}
        </div>
        {id && <Detail key={id} id={Number(id)} filter={filter} />}
      </div>
    </>
  );
}

type ListProps = { filter: Filter; chosen: number };

function Listed({ query, whenEmpty, ...list }: ListProps & Omit<ReturnType<typeof listingOf>, "title">) {
  const pages = usePages("/v1/memory", query);
  const empty = (
    <Empty icon={Brain} title="Nothing here yet">
      <p>{whenEmpty}</p>
      {!Object.keys(list.filter).length && (
        <Button icon={Upload} onClick={importFile}>
          Import from ChatGPT or Claude
        </Button>
      )}
    </Empty>
  );
  return (
    <Loaded query={pages}>
      {(items) => <Rows items={items} more={pages.more} empty={empty} {...list} />}
    </Loaded>
  );
}

function Found({ q, ...list }: ListProps & { q: string }) {
  const found = useGet(
    "/v1/memory/search",
    { query: { q, limit: RESULTS } },
    { placeholderData: keepPreviousData },
  );
  const empty = (
    <Empty icon={SearchX} title="Nothing was found">
      <p>Try other words, or a time such as “last week”.</p>
    </Empty>
  );
  return (
    <Loaded query={found}>
      {({ items }) => (
        <Rows
          key={q}
          items={items.map((each) => ({ ...each, text: each.excerpt }))}
          empty={empty}
          {...list}
        />
      )}
    </Loaded>
  );
}

function Rows({
  items,
  more,
  empty,
  filter,
  chosen,
}: ListProps & { items: Memory[]; more?: () => unknown; empty: ReactNode }) {
  if (!items.length) return empty;
  return (
    <VirtualList label="Memories" items={items} keyOf={({ id }) => id} rowPixels={ROW_PIXELS} more={more}>
      {(memory, tabIndex) => {
        const { id, kind, text, at, state, category, subcategory, pinned } = memory;
        const about =
          kind === "fact" ? [category && capitalised(category), subcategory] : [speakerOf(memory)];
        return (
          <Link
            className="entry"
            tabIndex={tabIndex}
            href={memoryAddress(id, filter)}
            aria-current={id === chosen}
          >
            <span className="grow">
              <span className="clamped">{text.slice(0, SHOWN_CHARACTERS)}</span>
              <small>{dotted(...about, day(at))}</small>
            </span>
            {state !== "live" && <span className="badge">{capitalised(state)}</span>}
            {pinned && <Pin role="img" aria-label="Pinned" />}
          </Link>
        );
      }}
    </VirtualList>
  );
}
