import type { LucideIcon } from "lucide-react";
import type { ComponentType } from "react";
import { Link, Redirect } from "wouter";
import { capitalised } from "../ui/format";
import { Header, Side } from "./Frame";

interface Props {
  section: string;
  parts: { name: string; icon: LucideIcon; View: ComponentType }[];
  part: string;
}

/** A section whose sidebar is a fixed list of its parts. */
export function PartsPage({ section, parts, part }: Props) {
  const View = parts.find(({ name }) => name === part)?.View;
  if (!View) return <Redirect replace href={`/${section}/${parts[0]!.name}`} />;
  return (
    <>
      <Side>
        <nav className="side-list" aria-label={capitalised(section)}>
          {parts.map(({ name, icon: Icon }) => (
            <Link
              key={name}
              className="item"
              href={`/${section}/${name}`}
              aria-current={name === part && "page"}
            >
              <Icon /> {capitalised(name)}
            </Link>
          ))}
        </nav>
      </Side>
      <Header title={capitalised(part)} />
      <div key={part} className="scroller" tabIndex={0}>
        <div className="column page">
          <View />
        </div>
      </div>
    </>
  );
}
