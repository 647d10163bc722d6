import type { ComponentProps } from "react";

const SENTENCE = /\S\s+\S+\s+\S/; // a name, a code or an address that is pasted is still the owner's word

interface Props extends Omit<ComponentProps<"textarea">, "onChange" | "onSubmit"> {
  value: string;
  onChange: (text: string) => void;
  onPastedWords: () => void;
  onSubmit: () => void;
}

/** Grows with its text. Enter sends, and Shift+Enter starts a line. On a touch screen, Enter does. */
export function MessageBox({ onChange, onPastedWords, onSubmit, onKeyDown, ...rest }: Props) {
  const note = (inserted: DataTransfer) => SENTENCE.test(inserted.getData("text")) && onPastedWords();
  return (
    <textarea
      {...rest}
      rows={1}
      dir="auto"
      onChange={({ target }) => onChange(target.value)}
      onPaste={({ clipboardData }) => note(clipboardData)}
      onDrop={({ dataTransfer }) => note(dataTransfer)}
      onKeyDown={(event) => {
        if (event.nativeEvent.isComposing) return;
        onKeyDown?.(event);
        if (event.key !== "Enter" || event.shiftKey || matchMedia("(pointer: coarse)").matches) return;
        event.preventDefault();
        onSubmit();
      }}
    />
  );
}
