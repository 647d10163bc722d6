import { Check, Copy, type LucideIcon } from "lucide-react";
import { useRef, useState, type ComponentProps, type MouseEvent } from "react";
import { refresh } from "../api/queries";
import { dismissErrors, toastError } from "./toasts";

const COPIED_MS = 1500;

interface Props extends Omit<ComponentProps<"button">, "onClick"> {
  icon?: LucideIcon;
  /** For a button that shows only its icon. */
  label?: string;
  onClick?: (event: MouseEvent) => unknown;
}

export function Button({ icon: Icon, label, className = "", children, ...rest }: Props) {
  return (
    <button
      type="button"
      className={label ? `icon ${className}` : className}
      aria-label={label}
      title={label}
      {...rest}
    >
      {Icon && <Icon />}
      {children}
    </button>
  );
}

/** Runs a change, says so if it fails, and brings the page up to date. */
export async function act(change: () => unknown) {
  dismissErrors();
  try {
    await change();
  } catch (error) {
    toastError(error);
  }
  await refresh();
}

/** A button that changes something in Hearth. While it works it is not disabled, which would drop the focus. */
export function Action({ run, ...rest }: Props & { run: () => unknown }) {
  const [busy, setBusy] = useState(false);

  async function onClick() {
    if (busy) return;
    setBusy(true);
    await act(run);
    setBusy(false);
  }

  return <Button aria-busy={busy} onClick={onClick} {...rest} />;
}

export function CopyButton({ text, label = "Copy" }: { text: string; label?: string }) {
  const [copied, setCopied] = useState(false);

  async function copy() {
    if (!navigator.clipboard) throw new Error("A browser lets a page copy only on localhost or over HTTPS.");
    await navigator.clipboard.writeText(text);
    setCopied(true);
    setTimeout(() => setCopied(false), COPIED_MS);
  }

  return (
    <Button
      icon={copied ? Check : Copy}
      label={copied ? "Copied" : label}
      onClick={() => copy().catch(toastError)}
    />
  );
}

export function FileButton({
  onFiles,
  accept,
  multiple,
  ...rest
}: Props & { onFiles: (files: File[]) => unknown; accept?: string; multiple?: boolean }) {
  const picker = useRef<HTMLInputElement>(null);
  return (
    <>
      <input
        ref={picker}
        type="file"
        hidden
        accept={accept}
        multiple={multiple}
        onChange={({ target }) => {
          if (target.files?.length) onFiles([...target.files]);
          target.value = "";
        }}
      />
      <Button onClick={() => picker.current!.click()} {...rest} />
    </>
  );
}
