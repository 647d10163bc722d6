import { ExternalLink, FolderInput, History, ListTree, Lock, Pencil, Sparkles, Trash2 } from "lucide-react";
import { Link, useLocation } from "wouter";
import { address, noteAddress } from "../addresses";
import { useGet } from "../api/queries";
import type { Note, Schemas } from "../api/types";
import { Header } from "../shell/Frame";
import { count, folderOf, number, titleOf } from "../ui/format";
import { Menu, type MenuItem } from "../ui/Menu";
import { Problem } from "../ui/states";
import { deleteNote, moveNote, refineNote } from "./actions";
import { fileOf, unsavedEdit } from "./edits";
import { NoteText } from "./NoteText";
import { usePlace } from "./place";

const MOST_LISTED = 300;

export function Reader({ note, section }: { note: Note; section?: string }) {
  const { path, content, problem } = note;
  const [, navigate] = useLocation();
  const place = usePlace(section);
  const isCanon = path.startsWith("canon:");
  const obsidian: MenuItem = ["Open in Obsidian", ExternalLink, () => location.assign(note.url)];
  const outline: MenuItem = [
    "Outline and backlinks",
    ListTree,
    () => place.ref.current!.querySelector<HTMLElement>(".rail a")?.focus(),
  ];
  const changes: MenuItem[] = [
    ["Refine", Sparkles, () => refineNote(note)],
    ["History", History, () => navigate(noteAddress(path, { view: "history" }))],
    ["Rename or move", FolderInput, () => moveNote(note)],
    obsidian,
    ["Delete", Trash2, () => deleteNote(note)],
  ];

  return (
    <>
      <Header title={titleOf(path)} detail={isCanon ? "Canon, read-only" : folderOf(path)}>
        {!isCanon && (
          <Link className="button" href={noteAddress(path, { view: "edit" })}>
            <Pencil /> {unsavedEdit(fileOf(note)) ? "Resume editing" : "Edit"}
          </Link>
        )}
        <Menu label="More for this note" items={[outline, ...(isCanon ? [obsidian] : changes)]} />
      </Header>
      <div className="scroller" tabIndex={0} {...place}>
        <div className="reader">
          <article>
            <Problem
              text={problem && `${problem} Until its front matter is fixed, this note counts as private.`}
            />
            <Properties note={note} />
            {content.trim() ? (
              <NoteText note={note} text={content} />
            ) : (
              <p className="muted">This note is empty. Edit it to write something.</p>
            )}
          </article>
          <div className="rail">
            <Outline note={note} current={section} />
            <Backlinks paths={note.backlinks} />
          </div>
        </div>
      </div>
    </>
  );
}

function Properties({ note }: { note: Note }) {
  const { properties, tags, private: isPrivate } = note;
  const others = Object.entries(properties).filter(([name]) => !/^tags?$/i.test(name));
  const asText = (value: unknown): string =>
    Array.isArray(value)
      ? value.map(asText).join(", ")
      : typeof value === "string"
        ? value
        : JSON.stringify(value ?? undefined);
  return (
    <>
      {(isPrivate || tags.length > 0) && (
        <p className="row wrap">
          {isPrivate && (
            <span className="badge" title="Client tokens and CLAUDE.md never see it">
              <Lock /> Private
            </span>
          )}
          {tags.map((tag) => (
            <Link key={tag} className="tag" href={address("/notes", { tag })}>
              #{tag}
            </Link>
          ))}
        </p>
      )}
      {others.length > 0 && (
        <dl className="facts properties">
          {others.map(([name, value]) => (
            <div key={name}>
              <dt>{name}</dt>
              <dd>
                {/\[\[|https?:/.test(asText(value)) ? (
                  <NoteText note={note} text={asText(value)} />
                ) : (
                  asText(value)
                )}
              </dd>
            </div>
          ))}
        </dl>
      )}
    </>
  );
}

type Part = Schemas["OutlineSection"];

const flat = (parts: Part[], depth = 0): [Part, number][] =>
  parts.flatMap((part) => [[part, depth] as [Part, number], ...flat(part.children, depth + 1)]);

function Outline({ note: { path }, current }: { note: Note; current?: string }) {
  const { data: outline } = useGet("/v1/kb/outline", { query: { path } });
  const parts = flat(outline?.sections ?? []);
  return (
    <nav aria-label="Outline">
      <h2>
        Outline{" "}
        <small title="What reading it costs the model">{outline && count(outline.tokens, "token")}</small>
      </h2>
      {parts.slice(0, MOST_LISTED).map(([{ id, heading, tokens }, depth]) => (
        <Link
          key={id}
          replace
          className="item"
          href={noteAddress(path, { section: id })}
          aria-current={id === current}
          style={{ paddingLeft: `${0.5 + 0.75 * depth}rem` }}
        >
          <span>{heading}</span> <small>{number(tokens)}</small>
        </Link>
      ))}
      <Rest of={parts} />
    </nav>
  );
}

const Backlinks = ({ paths }: { paths: string[] }) => (
  <nav aria-label="Backlinks">
    <h2>
      Backlinks <small>{number(paths.length)}</small>
    </h2>
    {paths.slice(0, MOST_LISTED).map((path) => (
      <Link key={path} className="item" href={noteAddress(path)} title={path}>
        <span>{titleOf(path)}</span>
      </Link>
    ))}
    <Rest of={paths} />
    {!paths.length && <p className="hint">No note links here yet.</p>}
  </nav>
);

const Rest = ({ of: all }: { of: unknown[] }) =>
  all.length > MOST_LISTED && <p className="hint">And {number(all.length - MOST_LISTED)} more.</p>;
