/** Builds elements from a fixed set of tags and attributes, so no text can become markup. */

import {
  createElement,
  Fragment,
  lazy,
  memo,
  Suspense,
  useMemo,
  useState,
  type CSSProperties,
  type ReactNode,
} from "react";
import { Link } from "wouter";
import { address } from "../addresses";
import { Code } from "./Code";
import { MarkdownLink, Wikilink } from "./links";
import { parse, type Block, type Node } from "./parser";
import "./markdown.css";

const BLOCKS_AT_ONCE = 1500;

const Maths = lazy(() => import("./Maths"));

export const Markdown = memo(({ text, note = false }: { text: string; note?: boolean }) => {
  const blocks = useMemo(() => parse(text, note), [text, note]);
  const [shown, setShown] = useState(BLOCKS_AT_ONCE);
  return (
    <div className="markdown">
      {blocks.slice(0, shown).map((block, index) => (
        <BlockView key={index} {...block} />
      ))}
      {blocks.length > shown && <button onClick={() => setShown(shown + BLOCKS_AT_ONCE)}>Show more</button>}
    </div>
  );
});

// While a reply streams, only its last block is drawn again.
const BlockView = memo(
  ({ node }: Block) => element(node),
  (before, after) => before.source === after.source,
);

const elements = (nodes: Node[]) =>
  nodes.map((node, index) =>
    node.token.type === "text" ? node.token.content : <Fragment key={index}>{element(node)}</Fragment>,
  );

function element({ token, children }: Node): ReactNode {
  const { type, tag, content, meta } = token;
  const attribute = (name: string) => String(token.attrGet(name) ?? "");
  switch (type) {
    case "inline":
      return elements(children);
    case "paragraph_open":
      return token.hidden ? elements(children) : <p>{elements(children)}</p>;
    case "softbreak":
    case "hardbreak":
      return <br />;
    case "hr":
      return <hr />;
    case "code_inline":
      return <code>{content}</code>;
    case "fence":
    case "code_block":
      return <Code text={content.replace(/\n$/, "")} language={token.info.trim().split(/\s/)[0]!} />;
    case "maths":
    case "maths_block":
      return (
        <Suspense fallback={content}>
          <Maths tex={content} block={type === "maths_block"} />
        </Suspense>
      );
    case "link_open":
      return <MarkdownLink href={attribute("href")}>{elements(children)}</MarkdownLink>;
    case "image":
      return <MarkdownLink href={attribute("src")} image={content} />;
    case "wikilink":
      return <Wikilink written={content} label={meta!.label as string | undefined} embed={!!meta!.embed} />;
    case "tag":
      return (
        <Link className="tag" href={address("/notes", { tag: content })}>
          #{content}
        </Link>
      );
    case "block_id":
      return <span data-section={`^${content}`} />;
    case "heading_open":
      // The page's own title is its h1.
      return createElement(
        `h${Math.min(6, Number(tag[1]) + 1)}`,
        { "data-section": meta?.section },
        elements(children),
      );
    case "ordered_list_open":
      return (
        <ol dir="auto" start={Number(attribute("start") || 1)}>
          {elements(children)}
        </ol>
      );
    case "bullet_list_open":
      return <ul dir="auto">{elements(children)}</ul>;
    case "list_item_open":
      return meta ? <Task done={!!meta.done}>{elements(children)}</Task> : <li>{elements(children)}</li>;
    case "blockquote_open":
      return meta ? callout(meta, children) : <blockquote>{elements(children)}</blockquote>;
    case "table_open":
      return (
        <div className="table" tabIndex={0}>
          <table>{elements(children)}</table>
        </div>
      );
    case "th_open":
    case "td_open": {
      const textAlign = attribute("style").replace("text-align:", "") as CSSProperties["textAlign"];
      return createElement(tag, { style: { textAlign } }, elements(children));
    }
    case "footnote_ref":
      return <sup>{Number(meta!.id) + 1}</sup>;
    case "footnote_block_open":
      return <ol className="footnotes">{elements(children)}</ol>;
    case "footnote_open":
      return <li>{elements(children)}</li>;
    case "comment":
    case "footnote_anchor":
      return null;
    default:
      return tag ? createElement(tag, null, elements(children)) : content;
  }
}

const Task = ({ done, children }: { done: boolean; children: ReactNode }) => (
  <li className="task">
    <input type="checkbox" disabled checked={done} aria-label={done ? "Done" : "To do"} />
    {children}
  </li>
);

function callout({ callout: kind, fold }: Record<string, unknown>, [title, ...body]: Node[]) {
  const [Box, Title] = fold ? (["details", "summary"] as const) : (["div", "div"] as const);
  return (
    <Box className="callout" data-kind={kind} open={fold === "+" || undefined}>
      <Title className="callout-title">{element(title!)}</Title>
      {elements(body)}
    </Box>
  );
}
