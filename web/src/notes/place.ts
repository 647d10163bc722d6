/** Where a note is scrolled to: the section that was asked for, or on Back, where it was left. */

import { useLayoutEffect, useRef, useState, type MouseEvent } from "react";

const leftAt = new Map<string, number>();
let cameBack = false;

addEventListener("popstate", () => (cameBack = true));
for (const name of ["pushState", "replaceState"]) addEventListener(name, () => (cameBack = false));

/** The props for the element that scrolls. */
export function usePlace(section?: string) {
  const ref = useRef<HTMLDivElement>(null);
  const [clicks, setClicks] = useState(0);

  useLayoutEffect(() => {
    const scroller = ref.current!;
    const marks = [...scroller.querySelectorAll<HTMLElement>("[data-section]:not(.embed *)")];
    const found = marks
      .find((mark) => mark.dataset.section === section)
      ?.closest("h2, h3, h4, h5, h6, li, p");
    for (const fold of scroller.querySelectorAll("details")) fold.open ||= fold.contains(found ?? null);
    if (cameBack && leftAt.has(location.href)) scroller.scrollTop = leftAt.get(location.href)!;
    else if (found) found.scrollIntoView();
    else scroller.scrollTop = 0;
    if (document.activeElement === document.body) scroller.focus({ preventScroll: true });
    found?.classList.add("sought");
    return () => found?.classList.remove("sought");
  }, [section, clicks]);

  return {
    ref,
    onScroll: () => ref.current && leftAt.set(location.href, ref.current.scrollTop),
    // A link to the section that is already in the address changes nothing else.
    onClickCapture: ({ target }: MouseEvent) =>
      (target as Element).closest("a")?.href === location.href && setClicks(clicks + 1),
  };
}
