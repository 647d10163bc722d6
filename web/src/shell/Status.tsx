import { X } from "lucide-react";
import { Link } from "wouter";
import { api } from "../api/client";
import { useIndexStatus, useModels } from "../api/queries";
import type { Schemas } from "../api/types";
import { Action, Button } from "../ui/buttons";
import { count, size } from "../ui/format";
import { Problem, Progress } from "../ui/states";
import { Store, useStore } from "../ui/store";

const dismissed = new Store<string[]>([]);

/** Downloads and problems, at the top of every page. With none of them, it takes no room. */
export function Notices() {
  const { data: models, error } = useModels();
  const { data: vault } = useIndexStatus("/v1/kb/status");
  const hidden = useStore(dismissed);
  const problems = [...(models?.problems ?? []), vault?.problem ?? ""].filter(
    (text) => text && !hidden.includes(text),
  );
  return (
    <section className="notices column" aria-label="Set-up">
      <Problem text={error?.message} />
      {!error &&
        problems.map((text) => (
          <Problem key={text} text={text}>
            <Button icon={X} label="Dismiss" onClick={() => dismissed.set([...hidden, text])} />
          </Problem>
        ))}
      {!error && models?.progress.map((step) => <Download key={step.step} {...step} />)}
    </section>
  );
}

function Download({ step, completed, total, pull }: Schemas["Progress"]) {
  const detail = total ? `${size(completed ?? 0)} of ${size(total)}` : "";
  return (
    <div className="card row">
      <Progress label={`${step}…`} detail={detail} done={completed} total={total} />
      {pull && (
        <Action
          icon={X}
          label={`Stop downloading ${pull}`}
          run={() => api.DELETE("/v1/modelmgr/pull", { params: { query: { model: pull } } })}
        />
      )}
    </div>
  );
}

export function ModelLine() {
  const { data: models, error } = useModels();
  const { data: vault } = useIndexStatus("/v1/kb/status");
  const model = models?.roles.find(({ role }) => role === "chat")?.model;
  const status = error ? "degraded" : (models?.status ?? "starting");
  const words = error ? "Not answering" : (model ?? (status === "starting" ? "Starting…" : "No model yet"));
  return (
    <footer>
      <Link href="/system/models">
        <span className={`dot ${status}`} /> {words}
      </Link>
      {!!vault?.pending && <Link href="/system/indexing">Indexing {count(vault.pending, "note")}</Link>}
    </footer>
  );
}
