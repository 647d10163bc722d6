import { ArrowDown } from "lucide-react";
import { useEffect, useLayoutEffect, useRef, useState, type UIEvent } from "react";
import type { Schemas } from "../api/types";
import { Button } from "../ui/buttons";
import { Opening } from "./Sources";
import type { Turn } from "./turns";
import { TurnView, type TurnActions } from "./TurnView";

const TURNS_AT_ONCE = 12;
const NEAR_BOTTOM_PX = 60;
const NEAR_TOP_PX = 800;

interface Props extends TurnActions {
  turns: Turn[];
  started?: Schemas["SessionStarted"];
  at: number;
  editing?: number;
}

/** Draws the latest turns, and earlier ones as they are scrolled to. It follows a reply unless scrolled away. */
export function Transcript({ turns, started, at, editing, ...actions }: Props) {
  const wanted = turns.findLastIndex(({ id }) => id <= at);
  const [hidden, setHidden] = useState(turns.length - TURNS_AT_ONCE);
  const [isAway, setAway] = useState(false);
  const scroller = useRef<HTMLDivElement>(null);
  const view = useRef({ following: true, top: 0, fromBottom: 0 });
  const first = Math.max(0, Math.min(hidden, turns.length - 1, wanted < 0 ? Infinity : wanted));
  const lastId = turns.at(-1)!.id;

  function follow() {
    view.current.following = true;
    scroller.current!.scrollTop = scroller.current!.scrollHeight;
  }

  function showEarlier() {
    view.current.fromBottom = scroller.current!.scrollHeight - scroller.current!.scrollTop;
    setHidden(first - TURNS_AT_ONCE);
  }

  function onScroll({ currentTarget: { scrollHeight, scrollTop, clientHeight } }: UIEvent) {
    const isNear = scrollHeight - scrollTop - clientHeight < NEAR_BOTTOM_PX;
    // A reply that grows also moves the end away, but only a person scrolls up.
    view.current.following = isNear || (view.current.following && scrollTop >= view.current.top);
    view.current.top = scrollTop;
    setAway(!view.current.following);
    if (first > 0 && scrollTop < NEAR_TOP_PX && !view.current.following) showEarlier();
  }

  useLayoutEffect(follow, [lastId]);

  useLayoutEffect(() => {
    const { fromBottom } = view.current;
    if (fromBottom) scroller.current!.scrollTop = scroller.current!.scrollHeight - fromBottom;
    view.current.fromBottom = 0;
  }, [hidden]);

  useLayoutEffect(() => {
    if (wanted < 0) return;
    view.current.following = false;
    scroller.current!.querySelectorAll(".column > .turn")[wanted - first]?.scrollIntoView();
  }, [at]);

  useEffect(() => {
    const observer = new ResizeObserver(() => view.current.following && scroller.current && follow());
    observer.observe(scroller.current!);
    observer.observe(scroller.current!.firstElementChild!);
    return () => observer.disconnect();
  }, []);

  return (
    <div className="transcript">
      <div className="scroller" ref={scroller} onScroll={onScroll}>
        <div className="column">
          {first > 0 ? (
            <Button className="quiet earlier" onClick={showEarlier}>
              Earlier messages
            </Button>
          ) : (
            started && <Opening started={started} />
          )}
          {turns.slice(first).map((turn) => (
            <TurnView key={turn.id} turn={turn} isEditing={turn.id === editing} {...actions} />
          ))}
        </div>
      </div>
      {isAway && (
        <Button className="to-end" icon={ArrowDown} label="Go to the latest message" onClick={follow} />
      )}
    </div>
  );
}
