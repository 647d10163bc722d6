import { defaultRangeExtractor, useVirtualizer } from "@tanstack/react-virtual";
import { useEffect, useRef, useState, type KeyboardEvent, type ReactNode } from "react";
import { flushSync } from "react-dom";

const AHEAD_ROWS = 30;

interface Props<Item> {
  label: string;
  items: Item[];
  keyOf: (item: Item) => string | number;
  rowPixels: number;
  /** A row holds one link or button, which takes the `tabIndex`. */
  children: (item: Item, tabIndex: number) => ReactNode;
  /** The index of a row to bring into view. */
  current?: number;
  more?: () => unknown;
}

/** Draws only the rows in view. It is one stop for Tab, and the arrow keys move within it. */
export function VirtualList<Item>({
  label,
  items,
  keyOf,
  rowPixels,
  children,
  current = -1,
  more,
}: Props<Item>) {
  const scroller = useRef<HTMLDivElement>(null);
  const [chosen, setChosen] = useState(0);
  const list = useVirtualizer({
    count: items.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowPixels,
    overscan: 6,
    useFlushSync: false,
    rangeExtractor: (range) =>
      [...new Set([...defaultRangeExtractor(range), Math.min(chosen, range.count - 1)])].sort(
        (a, b) => a - b,
      ),
  });
  const active = Math.min(chosen, items.length - 1);
  const nearEnd = (list.range?.endIndex ?? 0) > items.length - AHEAD_ROWS;

  useEffect(() => void (nearEnd && more?.()), [nearEnd, more]);
  useEffect(() => {
    if (current < 0) return;
    setChosen(current);
    list.scrollToIndex(current);
  }, [items[current] && keyOf(items[current])]);

  function onKeyDown(event: KeyboardEvent) {
    const steps: Record<string, number> = {
      ArrowDown: active + 1,
      ArrowUp: active - 1,
      Home: 0,
      End: items.length - 1,
    };
    const next = steps[event.key];
    if (next === undefined || !items[next]) return;
    event.preventDefault();
    flushSync(() => setChosen(next));
    scroller.current!.querySelector<HTMLElement>('[tabindex="0"]')?.focus();
  }

  return (
    <div className="virtual" ref={scroller} onKeyDown={onKeyDown}>
      <ul aria-label={label} style={{ height: list.getTotalSize() }}>
        {list.getVirtualItems().map(({ index, start }) => (
          <li
            key={keyOf(items[index]!)}
            ref={list.measureElement}
            data-index={index}
            aria-posinset={index + 1}
            aria-setsize={items.length}
            style={{ top: start }}
            onFocus={() => setChosen(index)}
          >
            {children(items[index]!, index === active ? 0 : -1)}
          </li>
        ))}
      </ul>
    </div>
  );
}
