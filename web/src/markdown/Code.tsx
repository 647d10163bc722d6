import { useEffect, useRef, useState } from "react";
import { CopyButton } from "../ui/buttons";
import { sleep } from "../ui/sleep";
import type { Span, Request } from "./highlighter";

const MAX_COLOURED_CHARACTERS = 20_000;
const STREAMING_PAUSE_MS = 200;

let worker: Worker | undefined;

/** In a worker, since loading a grammar and matching with it can each take longer than a frame. */
function highlighted(request: Request): Promise<Span[]> {
  worker ??= new Worker(new URL("./highlighter.ts", import.meta.url), { type: "module" });
  const { port1, port2 } = new MessageChannel();
  worker.postMessage(request, [port2]);
  return new Promise((resolve) => (port1.onmessage = ({ data }) => (port1.close(), resolve(data))));
}

export function Code({ text, language }: Request) {
  const [coloured, setColoured] = useState({ text: "", spans: [] as Span[] });
  const asking = useRef(false);

  // While code streams, the colours follow at a pace that leaves the processor to the model.
  useEffect(() => {
    if (!language || text === coloured.text || text.length > MAX_COLOURED_CHARACTERS || asking.current)
      return;
    asking.current = true;
    const pause = sleep(coloured.text ? STREAMING_PAUSE_MS : 0);
    void Promise.all([highlighted({ text, language }), pause]).then(([spans]) => {
      asking.current = false;
      setColoured({ text, spans });
    });
  }, [text, language, coloured]);

  const fits = text.startsWith(coloured.text);
  return (
    <div className="code">
      <div className="code-bar">
        {language}
        <CopyButton text={text} label="Copy the code" />
      </div>
      <pre tabIndex={0}>
        <code>
          {fits &&
            coloured.spans.map(([words, kind], index) =>
              kind ? (
                <span key={index} className={kind}>
                  {words}
                </span>
              ) : (
                words
              ),
            )}
          {text.slice(fits ? coloured.text.length : 0)}
        </code>
      </pre>
    </div>
  );
}
