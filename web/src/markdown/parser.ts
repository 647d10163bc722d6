/** Markdown as models and Obsidian write it, parsed into a tree. Raw HTML stays text, but for a few bare tags. */

import createParser, { type StateBlock, type StateInline, type Token } from "markdown-it";
import footnotes from "markdown-it-footnote";

export interface Node {
  token: Token;
  children: Node[];
}

export interface Block {
  node: Node;
  /** Equal for two blocks that look the same. */
  source: string;
}

/** Only a note has comments, tags and block ids. Only a reply has maths in `\(` and `\[`. */
type Kind = "note" | "reply";
type Make = (state: StateInline, found: RegExpExecArray) => void;

const parser = createParser({ html: false, linkify: true }).use(footnotes);
parser.linkify.set({ fuzzyLink: false, fuzzyEmail: false });

const leaf = (type: string, content: string, state: StateInline, meta: Token["meta"] = null) =>
  void Object.assign(state.push(type, "", 0), { content, meta });

function wrap(tag: string, inner: string, state: StateInline) {
  const tokens: Token[] = [];
  parser.inline.parse(inner, parser, state.env, tokens);
  state.push("wrapped", tag, 0).children = tokens;
}

function inline(first: string, pattern: RegExp, make: Make, only?: Kind) {
  parser.inline.ruler.before("escape", pattern.source, (state, silent) => {
    if (!first.includes(state.src[state.pos]!) || (only && only !== state.env.kind)) return false;
    pattern.lastIndex = state.pos;
    const found = pattern.exec(state.src);
    const end = pattern.lastIndex;
    if (!found || end > state.posMax) return false;
    if (!silent) make(state, found);
    state.pos = end;
    return true;
  });
}

// A dollar starts maths only if it hugs its formula and no digit follows the next, so prices stay prices.
inline("$", /\$(?![\s$])((?:\\.|[^\\$\n`]){1,1000}?)(?<!\s)\$(?![\d$])/y, (state, [, tex]) =>
  leaf("maths", tex!, state),
);
inline("\\", /\\\(([^\n]{1,1000}?)\\\)/y, (state, [, tex]) => leaf("maths", tex!, state), "reply");
inline("$", /\$\$([^]{1,5000}?)\$\$/y, (state, [, tex]) => leaf("maths_block", tex!, state));
inline("\\", /\\\[(\s[^]{1,5000}?\s)\\\]/y, (state, [, tex]) => leaf("maths_block", tex!, state), "reply");
inline(
  "![",
  /(!?)\[\[([^[\]\n|]{1,1000}?)(?:\\?\|((?:[^[\]\n]|\[[^[\]\n]*\]){0,1000}))?\]\]/y,
  (state, [, embed, target, label]) => leaf("wikilink", target!, state, { embed: !!embed, label }),
);
inline("=", /==(?![\s=])([^\n]{1,2000}?)(?<!\s)==/y, (state, [, inner]) => wrap("mark", inner!, state));
inline("<", /<(kbd|su[bp]|mark|[ubis])>([^\n]{1,2000}?)<\/\1>/y, (state, [, tag, inner]) =>
  wrap(tag!, inner!, state),
);
inline("<", /<br ?\/?>/y, (state) => leaf("hardbreak", "", state));
inline("<", /<\/?(span|div|p|font|center|small)(\s[^<>]{0,1000})?>/y, () => {}, "note"); // they only style
inline("%<", /%%[^]{0,5000}?%%|<!--[^]{0,5000}?-->/y, () => {}, "note");
inline(
  "^",
  /(?<![^\s\]])\^([A-Za-z0-9-]+)(?=\n|$)/y,
  (state, [, id]) => leaf("block_id", id!, state),
  "note",
);
inline(
  "#",
  /(?<!\S)#(?=[\d]*[^\d\s])((?:[\p{L}\p{N}\p{M}\p{Emoji_Presentation}_/-])+)(?<!#\d+)/uy,
  (state, [, tag]) => leaf("tag", tag!, state),
  "note",
);

/** From a line that starts with `open` to one that ends with `close`, blank lines included. */
function fenced(type: string, open: string, close: string, only?: Kind) {
  const rule = (state: StateBlock, first: number, end: number, silent: boolean) => {
    if (!state.src.startsWith(open, state.bMarks[first]! + state.tShift[first]!)) return false;
    if (only && only !== state.env.kind) return false;
    const lines = [];
    for (let line = first; line < end; line++) {
      const text = state.src.slice(state.bMarks[line]! + state.tShift[line]!, state.eMarks[line]).trimEnd();
      lines.push(line === first ? text.slice(open.length) : text);
      const closesAt = lines.at(-1)!.indexOf(close);
      if (closesAt < 0) continue;
      if (closesAt + close.length < lines.at(-1)!.length) return false;
      if (silent) return true;
      const content = lines.join("\n").slice(0, -close.length);
      Object.assign(state.push(type, "", 0), { content, map: [first, (state.line = line + 1)] });
      return true;
    }
    return false;
  };
  parser.block.ruler.before("table", open, rule, { alt: ["paragraph", "blockquote", "list"] });
}

fenced("maths_block", "$$", "$$");
fenced("maths_block", "\\[", "\\]", "reply");
fenced("comment", "%%", "%%", "note");

// Before the inline rules, which would take these marks for text.
parser.core.ruler.after("block", "tasks and callouts", (state) => {
  state.tokens = state.tokens.flatMap((token, index, tokens) => {
    const [outer, text] = [tokens[index - 1], tokens[index + 1]];
    if (token.type !== "paragraph_open" || !outer || !text) return token;
    const task = outer.type === "list_item_open" && /^\[(.)\] /u.exec(text.content);
    const callout =
      outer.type === "blockquote_open" && /^\[!([\w-]+)[^\]\n]*\]([+-]?) *(.*)\n?/.exec(text.content);
    if (task) outer.meta = { done: task[1] !== " " };
    text.content = text.content.slice((task || callout || [""])[0].length);
    if (!callout) return token;
    outer.meta = { callout: callout[1]!.toLowerCase(), fold: callout[2] };
    const title = callout[3] || callout[1]![0]!.toUpperCase() + callout[1]!.slice(1).toLowerCase();
    return [Object.assign(new state.Token("inline", "", 0), { content: title, children: [] }), token];
  });
});

function treeOf(tokens: Token[]): Node[] {
  const open: Node[][] = [[]];
  for (const token of tokens) {
    if (token.nesting < 0) {
      open.pop();
      continue;
    }
    const node = { token, children: treeOf(token.children ?? []) };
    open.at(-1)!.push(node);
    if (token.nesting > 0) open.push(node.children);
  }
  return open[0]!;
}

/** The same as the `id` that the outline gives a heading. */
export const sectionId = (heading: string) =>
  heading
    .slice(0, 80)
    .normalize("NFC")
    .toLowerCase()
    .replace(/[\s!-/:-@[-`{-~]+/g, "-")
    .replace(/^-|-$/g, "") || "section";

export function parse(text: string, note: boolean): Block[] {
  const lines = text.split(/\r\n?|\n/);
  const env: { kind: Kind; references?: {}; footnotes?: {} } = { kind: note ? "note" : "reply" };
  const nodes = treeOf(parser.parse(text, env));
  const headings = new Map<string, number>();
  // A link or a footnote may be defined far below the block that uses it.
  const defined = env.references || env.footnotes ? text.length : "";
  return nodes.map((node) => {
    const { token, children } = node;
    if (token.type === "heading_open") {
      const id = sectionId(children[0]!.token.content);
      const seen = headings.set(id, (headings.get(id) ?? 0) + 1).get(id)!;
      token.meta = { section: seen > 1 ? `${id}~${seen}` : id };
    }
    return {
      node,
      source: `${defined} ${token.meta?.section} ${token.map && lines.slice(...token.map).join("\n")}`,
    };
  });
}
