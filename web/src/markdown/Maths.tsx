import katex from "katex";
import "katex/dist/katex.min.css";
import { useLayoutEffect, useRef } from "react";

const MAX_SIZE_EM = 20;
// KaTeX sizes this one arrow with a style attribute, which the security policy refuses.
const MACROS = { "\\vec": "\\overrightarrow" };

/** KaTeX builds elements itself, and without `trust` it makes no link and loads no image. */
export default function Maths({ tex, block }: { tex: string; block: boolean }) {
  const element = useRef<HTMLSpanElement>(null);
  useLayoutEffect(() => {
    try {
      katex.render(tex, element.current!, {
        displayMode: block,
        strict: false,
        macros: { ...MACROS },
        maxSize: MAX_SIZE_EM,
      });
    } catch {
      element.current!.textContent = tex;
    }
  }, [tex, block]);
  return <span ref={element} className={block ? "maths block" : "maths"} tabIndex={block ? 0 : undefined} />;
}
