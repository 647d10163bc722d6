import { useQuery } from "@tanstack/react-query";
import { FileCode } from "lucide-react";
import { useState } from "react";
import { api, replyOf } from "../api/client";
import { useGet } from "../api/queries";
import type { Schemas } from "../api/types";
import { Markdown } from "../markdown/Markdown";
import { Header } from "../shell/Frame";
import { Action, Button, CopyButton } from "../ui/buttons";
import { ask } from "../ui/dialogs";
import { Checkbox, Field, FolderField, Segments } from "../ui/fields";
import { count, titleOf } from "../ui/format";
import { useSettled } from "../ui/hooks";
import { Empty, Loaded, Section } from "../ui/states";
import { toast } from "../ui/toasts";

const MOST_SUGGESTED = 500;

const generate = (body: Schemas["BridgeRequest"]) => replyOf(api.POST("/v1/kb/claude-md", { body }));

const writeTo = (project: string) =>
  ask({
    title: "Write CLAUDE.md",
    body: (
      <>
        <FolderField
          label="The project’s folder"
          name="directory"
          required
          hint="What you have written in the file yourself is kept."
        />
        <Checkbox label="Rewrite it when the notes change" name="refresh" defaultChecked />
        <Checkbox label="Name it AGENTS.md" name="agents" />
      </>
    ),
    submit: "Write",
    async run(field) {
      const file = field("agents") ? "AGENTS.md" : "CLAUDE.md";
      const { written } = await generate({
        project,
        file,
        directory: field("directory"),
        refresh: !!field("refresh"),
      });
      toast(`Wrote ${written}.`);
    },
  });

export function Bridge() {
  const [typed, setTyped] = useState("");
  const project = useSettled(typed.trim(), 300);
  const tags = useGet("/v1/kb/tags").data?.items ?? [];
  return (
    <>
      <Header title="CLAUDE.md" detail="Your notes, for a coding agent" />
      <div className="scroller">
        <div className="column page">
          <Field
            label="Project"
            autoFocus
            list="projects"
            maxLength={200}
            value={typed}
            onChange={({ target }) => setTyped(target.value)}
            hint="Takes the notes that have this as a tag or as their project property. Private notes are left out."
          />
          <datalist id="projects">
            {tags.slice(0, MOST_SUGGESTED).map(({ tag }) => (
              <option key={tag} value={tag} />
            ))}
          </datalist>
          {/[\p{L}\p{N}]/u.test(project) && <Preview project={project} />}
          <Registered />
        </div>
      </div>
    </>
  );
}

function Preview({ project }: { project: string }) {
  const query = useQuery({ queryKey: ["/v1/kb/claude-md", project], queryFn: () => generate({ project }) });
  const [mode, setMode] = useState<"preview" | "source">("preview");
  return (
    <Loaded query={query}>
      {({ content, notes, left_out }) =>
        notes.length ? (
          <>
            <div className="row wrap">
              <Segments label="Show" options={["preview", "source"]} value={mode} onChange={setMode} />
              <span className="grow muted">From {count(notes.length, "note")}</span>
              <CopyButton text={content} />
              <Button className="primary" onClick={() => writeTo(project)}>
                Write to a folder
              </Button>
            </div>
            {left_out.length > 0 && (
              <p className="muted">
                Cut short or left out, for room: {left_out.slice(0, 20).map(titleOf).join(", ")}
              </p>
            )}
            <div className="card">
              {mode === "source" ? (
                <pre className="wrapped">{content}</pre>
              ) : (
                <Markdown note text={content} />
              )}
            </div>
          </>
        ) : (
          <Empty icon={FileCode} title="No public note is about this project">
            <p>Tag its notes with #{project.replace(/^#/, "").replaceAll(" ", "-")}.</p>
          </Empty>
        )
      }
    </Loaded>
  );
}

function Registered() {
  const projects = useGet("/v1/kb/projects").data?.items;
  if (!projects?.length) return null;
  return (
    <Section title="Kept up to date">
      <ul className="rows">
        {projects.map(({ id, project, file, problem }) => (
          <li key={id} className="entry">
            <span className="grow">
              {project}
              <small>{problem ?? file}</small>
            </span>
            <Action run={() => api.DELETE("/v1/kb/projects/{id}", { params: { path: { id } } })}>Stop</Action>
          </li>
        ))}
      </ul>
    </Section>
  );
}
