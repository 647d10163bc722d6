import { Component, lazy, Suspense, useEffect, type ReactNode } from "react";
import { useLocation, useRoute } from "wouter";
import { hasStatus } from "../api/client";
import { refresh, useModels } from "../api/queries";
import { ChatPage } from "../chat/ChatPage";
import { followNews } from "../tasks/news";
import { Dialogs } from "../ui/dialogs";
import { useShortcut } from "../ui/hooks";
import { Toasts } from "../ui/toasts";
import { Frame, Header } from "./Frame";
import { Greeting } from "./Greeting";

const NotesPage = lazy(() => import("../notes/NotesPage"));
const MemoryPage = lazy(() => import("../memory/MemoryPage"));
const TasksPage = lazy(() => import("../tasks/TasksPage"));
const SystemPage = lazy(() => import("../system/SystemPage"));

export function App() {
  const { error, errorUpdateCount } = useModels();
  const [path, navigate] = useLocation();
  const isBack = !error && errorUpdateCount > 0;

  useShortcut("O", () => navigate("/"));
  useEffect(() => void followNews(), []);
  useEffect(() => void (isBack && refresh()), [isBack]);

  if (hasStatus(error, 401)) return <SignedOut />;
  return (
    <>
      <Frame>
        <Boundary place={path} isUp={!error}>
          <Suspense>
            <Page />
          </Suspense>
        </Boundary>
      </Frame>
      <Dialogs />
      <Toasts />
    </>
  );
}

function Page() {
  const [path] = useLocation();
  const [, chat] = useRoute("/chat/:id");
  const [, system] = useRoute("/system/:part");
  const [, tasks] = useRoute("/tasks/:part");
  if (tasks) return <TasksPage part={tasks.part} />;
  if (path === "/notes") return <NotesPage />;
  if (path === "/memory") return <MemoryPage />;
  return system ? <SystemPage part={system.part} /> : <ChatPage id={chat?.id} />;
}

const SignedOut = () => (
  <main>
    <Greeting title="Sign in to Hearth">
      <p>
        Run <code>hearth open</code> in a terminal. It makes a link that signs this browser in, and each link
        works once.
      </p>
    </Greeting>
  </main>
);

type BoundaryProps = { place: string; isUp: boolean; children: ReactNode };

/** Mostly met when a part is first needed after Hearth has been upgraded or stopped. */
class Boundary extends Component<BoundaryProps> {
  state = { failed: false };

  static getDerivedStateFromError = () => ({ failed: true });

  componentDidCatch() {
    void refresh("/v1/modelmgr");
  }

  componentDidUpdate(before: BoundaryProps, { failed }: typeof this.state) {
    // A browser does not fetch a module again once that has failed.
    if (failed && this.props.isUp && !before.isUp) location.reload();
    else if (failed && this.props.place !== before.place) this.setState({ failed: false });
  }

  render() {
    if (!this.state.failed) return this.props.children;
    return (
      <>
        <Header title="Hearth" />
        <Greeting title="This page could not be shown">
          <p>Check that Hearth is running, and reload. Your chats and drafts are kept.</p>
          <button className="primary" onClick={() => location.reload()}>
            Reload
          </button>
        </Greeting>
      </>
    );
  }
}
