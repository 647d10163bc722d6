import type { RootContent } from "hast";
import { common, createLowlight } from "lowlight";

export type Request = { text: string; language: string };
export type Span = [text: string, className?: string];

const lowlight = createLowlight(common);

function spansOf(node: RootContent, className?: string): Span[] {
  if (node.type === "text") return [[node.value, className]];
  if (node.type !== "element") return [];
  return node.children.flatMap((child) => spansOf(child, (node.properties.className as string[])[0]));
}

onmessage = ({ data: { text, language }, ports: [port] }: MessageEvent<Request>) => {
  const known = lowlight.registered(language);
  port!.postMessage(
    known ? lowlight.highlight(language, text).children.flatMap((node) => spansOf(node)) : [[text]],
  );
};
