import { EyeOff, Folder } from "lucide-react";
import { lazy, Suspense, useState } from "react";
import { Link, useLocation } from "wouter";
import { address } from "../addresses";
import { useGet } from "../api/queries";
import type { Schemas } from "../api/types";
import { Greeting } from "../shell/Greeting";
import { Button } from "../ui/buttons";
import { ask } from "../ui/dialogs";
import { FolderField } from "../ui/fields";
import { carryDraft, newChat } from "./draft";
import { Opening } from "./Sources";

const FirstRun = lazy(() => import("../system/FirstRun"));

interface Props {
  options: Schemas["NewSession"];
  started?: Schemas["SessionStarted"];
}

/** What an empty chat shows. Until there has been a chat, that includes choosing a model and a vault. */
export function Welcome({ options: { save, working_dir: folder }, started }: Props) {
  const [, navigate] = useLocation();
  const [isSetUp, setIsSetUp] = useState(() => !!localStorage.getItem("set up"));
  const chats = useGet("/v1/agent/sessions", { query: { empty: false, limit: 1 } }, { enabled: !isSetUp });
  const withOptions = (change: object) => address("/", { private: save ? null : "yes", folder, ...change });

  const chooseFolder = () =>
    ask({
      title: "Work in a folder",
      body: (
        <FolderField
          label="Folder"
          name="folder"
          defaultValue={folder ?? ""}
          hint="Hearth reads files there, and asks before it changes one or runs a command. Leave it empty for Hearth’s own workspace."
        />
      ),
      submit: "Use this folder",
      run: (field) => navigate(withOptions({ folder: field("folder") }), { replace: true }),
    });

  function finish() {
    localStorage.setItem("set up", "yes");
    setIsSetUp(true);
  }

  if (!isSetUp && save && !folder && chats.data?.items.length === 0) {
    return (
      <Suspense>
        <FirstRun onDone={finish} />
      </Suspense>
    );
  }
  return (
    <Greeting title={save ? "What’s on your mind?" : "Off the record"}>
      <p>
        {save
          ? "Hearth remembers what you tell it and reads your notes, all on this machine."
          : "This chat is not written to disk or remembered, and it ends when Hearth stops. It can still recall what you said before."}
      </p>
      <div className="row centre">
        <Button className="pill" icon={Folder} onClick={chooseFolder}>
          <span>{folder ?? "Work in a folder"}</span>
        </Button>
        <Link
          className="button pill"
          replace
          href={withOptions({ private: save ? "yes" : null })}
          onClick={() => carryDraft(newChat(!save), !!save)}
        >
          <EyeOff /> {save ? "Make it private" : "Make it an ordinary chat"}
        </Link>
      </div>
      {started && <Opening started={started} />}
    </Greeting>
  );
}
