import { Search } from "lucide-react";
import { useId, useState, type ComponentProps, type ReactNode } from "react";
import { useGet } from "../api/queries";
import { capitalised } from "./format";
import { useSettled } from "./hooks";

type InputProps = ComponentProps<"input"> & { label: string; hint?: ReactNode };

export function Field({ label, hint, ...input }: InputProps) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <input
        id={id}
        type="text"
        autoComplete="off"
        aria-describedby={hint ? `${id}hint` : undefined}
        {...input}
      />
      {hint && <small id={`${id}hint`}>{hint}</small>}
    </div>
  );
}

export const Checkbox = ({ label, ...input }: InputProps) => (
  <label className="checkbox">
    <input type="checkbox" {...input} />
    {label}
  </label>
);

/** A path on Hearth's machine, with the folders there as suggestions. */
export function FolderField({ known = [], defaultValue = "", ...field }: InputProps & { known?: string[] }) {
  const [typed, setTyped] = useState(String(defaultValue));
  const { data } = useGet("/v1/agent/folders", { query: { start: useSettled(typed) } });
  const list = useId();
  return (
    <>
      <Field
        {...field}
        list={list}
        spellCheck={false}
        value={typed}
        onChange={({ target }) => setTyped(target.value)}
      />
      <datalist id={list}>
        {[...new Set([...known, ...(data?.items ?? [])])].map((path) => (
          <option key={path} value={path} />
        ))}
      </datalist>
    </>
  );
}

/** Ctrl+K goes to the one on the page. */
export function SearchBox({
  label,
  value,
  onChange,
}: {
  label: string;
  value: string;
  onChange: (text: string) => void;
}) {
  return (
    <label className="search">
      <Search />
      <input
        type="search"
        aria-label={label}
        aria-keyshortcuts="Control+K"
        placeholder={label}
        maxLength={400}
        value={value}
        onChange={({ target }) => onChange(target.value)}
      />
    </label>
  );
}

interface ChoiceProps<Option extends string> {
  label: string;
  options: readonly Option[];
  value: string;
  onChange: (option: Option) => void;
}

export function Segments<Option extends string>({ label, options, value, onChange }: ChoiceProps<Option>) {
  const name = useId();
  return (
    <div className="segments" role="radiogroup" aria-label={label}>
      {options.map((option) => (
        <label key={option}>
          <input type="radio" name={name} checked={option === value} onChange={() => onChange(option)} />
          {option}
        </label>
      ))}
    </div>
  );
}

export function Select({
  label,
  options,
  ...select
}: ComponentProps<"select"> & { label: string; options: string[] }) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <select id={id} {...select}>
        {options.map((option) => (
          <option key={option} value={option}>
            {capitalised(option) || "None"}
          </option>
        ))}
      </select>
    </div>
  );
}
