import { api } from "../api/client";
import { useGet, useIndexStatus } from "../api/queries";
import { Action } from "../ui/buttons";
import { number } from "../ui/format";
import { Loaded, Problem, Progress, Section } from "../ui/states";
import { DrawOffer, estimate } from "./Drawing";
import { VaultRow } from "./vault";

const POLL_MS = 2000;

export const Indexing = () => (
  <>
    <Section title="Notes">
      <ul className="rows">
        <VaultRow />
      </ul>
      <Loaded query={useIndexStatus("/v1/kb/status")}>
        {({ total, pending, unread, notices }) =>
          total > 0 && (
            <div className="card stack">
              <Share label="Found by keywords" left={unread} total={total} />
              <Share label="Found by meaning" left={pending} total={total} />
              <Summaries />
              {notices.map((notice) => (
                <p key={notice} className="muted">
                  {notice}
                </p>
              ))}
            </div>
          )
        }
      </Loaded>
    </Section>
    <Section title="Memory">
      <Loaded query={useIndexStatus("/v1/memory/status")}>
        {({ total, pending, problem }) => (
          <div className="card stack">
            <Problem text={problem} />
            {total > 0 && <Share label="Found by meaning" left={pending} total={total} />}
            <DrawOffer />
          </div>
        )}
      </Loaded>
    </Section>
  </>
);

const Share = ({ label, left, total }: { label: string; left: number; total: number }) => (
  <Progress
    label={label}
    detail={`${number(total - left)} of ${number(total)}`}
    done={total - left}
    total={total}
  />
);

function Summaries() {
  const { data } = useGet("/v1/kb/summaries", undefined, {
    refetchInterval: ({ state }) => !!state.data?.running && POLL_MS,
  });
  if (!data?.total) return null;
  const { running, total, missing, estimate_seconds, measured, problem } = data;
  return (
    <>
      <Share label="Long sections with a summary" left={missing} total={total} />
      <Problem text={problem} />
      {missing > 0 && (
        <div className="row wrap">
          <span className="grow muted">
            The rest take {estimate(estimate_seconds, measured)}, while nobody is chatting.
          </span>
          <Action run={() => api.POST(`/v1/kb/summaries/${running ? "pause" : "start"}`)}>
            {running ? "Pause" : "Summarise all"}
          </Action>
        </div>
      )}
    </>
  );
}
