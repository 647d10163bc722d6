import "./diff.css";

/** A unified diff. Its two header lines are left out. */
export function Diff({ text }: { text: string }) {
  return (
    <pre className="diff" tabIndex={0}>
      {text
        .trimEnd()
        .split("\n")
        .slice(2)
        .map((line, index) => {
          const Line = line[0] === "+" ? "ins" : line[0] === "-" ? "del" : "span";
          return (
            <Line key={index} className={line[0] === "@" ? "muted" : undefined}>
              {line}
            </Line>
          );
        })}
    </pre>
  );
}
