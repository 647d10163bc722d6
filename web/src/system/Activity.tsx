import { Activity as Pulse } from "lucide-react";
import { Link } from "wouter";
import { jobAddress } from "../addresses";
import { useGet } from "../api/queries";
import { capitalised, count, moment, seconds, titleOf } from "../ui/format";
import { Empty, Loaded, Section } from "../ui/states";
import { RunNow } from "./RunNow";

const LIVE = { refetchInterval: 2000 };

export const Activity = () => (
  <>
    <Now />
    <Timeline />
  </>
);

function Now() {
  const query = useGet("/v1/modelmgr", undefined, LIVE);
  return (
    <Section title="Now" action={!!query.data?.background.length && <RunNow />}>
      <Loaded query={query}>
        {({ queue, swapping, background, resident }) => {
          const doing = [queue && `Answering in ${count(queue, "chat")}`, swapping, ...background].flatMap(
            (line) => line || [],
          );
          return (
            <ul className="rows">
              {(doing.length ? doing : ["Nothing is running"]).map((line, index) => (
                <li key={index} className="entry">
                  <span className={doing.length ? "dot starting" : "dot ok"} /> {capitalised(line)}
                </li>
              ))}
              <li className="entry muted">
                {resident.length ? `Loaded: ${resident.join(", ")}` : "No model is loaded"}
              </li>
            </ul>
          );
        }}
      </Loaded>
    </Section>
  );
}

function Timeline() {
  const jobs = useGet("/v1/jobs", undefined, LIVE);
  const swaps = useGet("/v1/modelmgr/swaps", undefined, LIVE).data?.items ?? [];
  const entries = [
    ...swaps.map(({ at, model, why, seconds: took }) => ({
      at,
      state: "swap",
      what: `Unloaded ${model}, ${why}`,
      detail: seconds(took * 1000),
    })),
    ...(jobs.data?.items ?? []).map(({ id, path, status, created_at, done, total, message }) => ({
      at: created_at,
      state: status,
      what: <Link href={jobAddress(id)}>Refine {titleOf(path)}</Link>,
      detail: message || (status === "running" && total ? `running, ${done} of ${total} parts done` : status),
    })),
  ].sort((a, b) => Date.parse(b.at) - Date.parse(a.at));
  return (
    <Section title="Swaps and jobs">
      <Loaded query={jobs}>
        {() =>
          entries.length ? (
            <ol className="timeline">
              {entries.map(({ at, state, what, detail }) => (
                <li key={at + state} className={state}>
                  {what}
                  <small>
                    {moment(at)} · {detail}
                  </small>
                </li>
              ))}
            </ol>
          ) : (
            <Empty icon={Pulse} title="Nothing yet">
              <p>
                Refine one of your <Link href="/notes">notes</Link>, and the job shows here, with any model
                that made room for it.
              </p>
            </Empty>
          )
        }
      </Loaded>
    </Section>
  );
}
