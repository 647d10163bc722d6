import { BookOpen, Brain, Inbox, Menu, MessageCircle, SlidersHorizontal, X } from "lucide-react";
import { useEffect, type ReactNode } from "react";
import { createPortal, flushSync } from "react-dom";
import { Link, useLocation, useSearch } from "wouter";
import { IDLE_POLL_MS, useGet } from "../api/queries";
import flame from "../flame.svg";
import { Button } from "../ui/buttons";
import { useShortcut } from "../ui/hooks";
import { Store, useStore } from "../ui/store";
import { ModelLine, Notices } from "./Status";
import "./shell.css";

const SECTIONS = [
  { name: "Chat", icon: MessageCircle, home: "/", paths: /^\/(chat|$)/ },
  { name: "Notes", icon: BookOpen, home: "/notes", paths: /^\/notes/ },
  { name: "Memory", icon: Brain, home: "/memory", paths: /^\/memory/ },
  { name: "Tasks", icon: Inbox, home: "/tasks/inbox", paths: /^\/tasks/ },
  { name: "System", icon: SlidersHorizontal, home: "/system/models", paths: /^\/system/ },
];

const narrow = matchMedia("(max-width: 52rem)");
const drawerOpen = new Store(false);
const sideSlot = new Store<HTMLElement | null>(null);
const keepSlot = (element: HTMLElement | null) => sideSlot.set(element);
/** By section, so that going back to one finds it as it was left. */
const lastSeen = new Map<string, string>();

narrow.addEventListener("change", () => drawerOpen.set(false));

function moveDrawer(open: boolean, focus: string) {
  flushSync(() => drawerOpen.set(open && narrow.matches));
  document.querySelector<HTMLElement>(focus)?.focus();
}

const close = () => moveDrawer(false, ".opens-drawer");

// On the document, since React would send the events of a page's part of the sidebar to that page.
document.addEventListener("keydown", ({ key, target }) => {
  if (key === "Escape" && drawerOpen.value && !(target as Element).closest("dialog")) close();
});
document.addEventListener("click", ({ target }) => {
  if ((target as Element).closest("aside :is(.side, footer) a")) drawerOpen.set(false);
});

export function Frame({ children }: { children: ReactNode }) {
  const open = useStore(drawerOpen);
  const [path] = useLocation();
  const search = useSearch();
  const current = SECTIONS.find(({ paths }) => paths.test(path))!;

  useEffect(() => void lastSeen.set(current.name, path + location.search), [current, path, search]);
  useShortcut("k", () => moveDrawer(!document.querySelector("main [type=search]"), "[type=search]"));

  return (
    <div className={open ? "frame open" : "frame"}>
      <button className="skip" onClick={() => moveDrawer(false, "main")}>
        Skip to the content
      </button>
      <aside aria-label="Sidebar">
        <div className="brand">
          <img src={flame} alt="" />
          Hearth
          <Button className="closes-drawer" icon={X} label="Close the sidebar" onClick={close} />
        </div>
        <nav className="sections" aria-label="Sections">
          {SECTIONS.map(({ name, icon: Icon, home }) => (
            <Link
              key={name}
              href={(name !== current.name && lastSeen.get(name)) || home}
              aria-current={name === current.name}
            >
              <Icon />
              {name}
              {name === "Tasks" && <Unread />}
            </Link>
          ))}
        </nav>
        <div className="side" ref={keepSlot} />
        <ModelLine />
      </aside>
      <div className="scrim" onClick={close} />
      <main inert={open} tabIndex={-1}>
        {children}
      </main>
    </div>
  );
}

function Unread() {
  const unread = useGet("/v1/inbox", { query: { limit: 1 } }, { refetchInterval: IDLE_POLL_MS }).data?.unread;
  return unread ? <b aria-label={`${unread} unread`}>{Math.min(unread, 99)}</b> : null;
}

/** What a page shows in the sidebar. */
export function Side({ children }: { children: ReactNode }) {
  const slot = useStore(sideSlot);
  return slot && createPortal(children, slot);
}

export function Header({
  title,
  detail,
  children,
}: {
  title: string;
  detail?: string;
  children?: ReactNode;
}) {
  useEffect(() => void (document.title = `${title} · Hearth`), [title]);
  return (
    <>
      <header className="header">
        <Button
          className="opens-drawer"
          icon={Menu}
          label="Open the sidebar"
          onClick={() => moveDrawer(true, ".closes-drawer")}
        />
        <h1>
          {title} {detail && <small>{detail}</small>}
        </h1>
        {children}
      </header>
      <Notices />
    </>
  );
}
