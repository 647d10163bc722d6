import { createContext, use, type ComponentType, type ReactNode } from "react";
import { Link } from "wouter";
import { address, noteAddress } from "../addresses";
import type { Note } from "../api/types";
import { sectionId } from "./parser";

const ELSEWHERE = /^(https?|mailto|obsidian):/i;
const HAS_SCHEME = /^([a-z][\w+.-]*:|\/\/)/i;
const IMAGE = /\.(png|jpe?g|gif|webp|avif|bmp|svg)$/i;
const SIZE = /(?:^|\|)(\d+)(?:x\d+)?$/;

interface Surroundings {
  note: Note;
  /** Shows a part of another note in place. Without it, an embed is a link. */
  Embed?: ComponentType<{ path: string; section?: string; children: ReactNode }>;
}

/** The note that the text is in. A reply is in none. */
export const InNote = createContext<Surroundings | undefined>(undefined);

export function MarkdownLink({
  href,
  image,
  children,
}: {
  href: string;
  image?: string;
  children?: ReactNode;
}) {
  const inNote = use(InNote);
  // Showing a remote image would tell its server about this text, so it becomes a link.
  const label = image === undefined ? children : `Image: ${image || href}`;
  if (ELSEWHERE.test(href)) {
    return (
      <a href={href} title={href} target="_blank" rel="noreferrer">
        {label}
      </a>
    );
  }
  if (!inNote || HAS_SCHEME.test(href)) return label;
  return (
    <Wikilink written={decoded(href)} label={image} embed={image !== undefined}>
      {children}
    </Wikilink>
  );
}

interface WikilinkProps {
  written: string;
  label?: string;
  embed: boolean;
  children?: ReactNode;
}

export function Wikilink({ written, label, embed, children }: WikilinkProps) {
  const { note, Embed } = use(InNote) ?? {};
  const [target = "", ...anchors] = written.split("#").map((part) => part.trim());
  const anchor = anchors.at(-1);
  const section = anchor && (anchor[0] === "^" ? anchor : sectionId(anchor));
  const words =
    children ??
    (label ||
      [target.split("/").at(-1), ...anchors.filter((each) => each[0] !== "^" || !target)]
        .filter(Boolean)
        .join(" › "));
  const path = target ? note?.links.find((link) => link.target === target)?.path : note?.path;

  if (!path) {
    // With `null`, the vault has been asked and has no such note.
    const className = path === null ? "unresolved" : undefined;
    return (
      <Link className={className} href={address("/notes", { name: target, section })}>
        {words}
      </Link>
    );
  }
  if (!/\.md$/i.test(path)) {
    const file = `/v1/kb/attachments/${encodeURIComponent(path)}`;
    if (!embed || !IMAGE.test(path)) return <a href={file}>{words}</a>;
    return (
      <img
        src={file}
        loading="lazy"
        width={label?.match(SIZE)?.[1]}
        alt={label?.replace(SIZE, "") || target}
      />
    );
  }
  const link = <Link href={noteAddress(path, { section })}>{words}</Link>;
  return embed && Embed ? (
    <Embed path={path} section={section}>
      {link}
    </Embed>
  ) : (
    link
  );
}

function decoded(href: string) {
  try {
    return decodeURIComponent(href);
  } catch {
    return href;
  }
}
