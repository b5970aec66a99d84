import { useId } from "react";

export type Option = { label: string; effect: string; disabled?: boolean };

type Props<Value extends string> = {
  label: string;
  options: Partial<Record<Value, Option>>;
  value: Value;
  disabled?: boolean;
  onChange: (value: Value) => void;
};

/** Radio buttons that each say what they mean. */
export function Choices<Value extends string>({ label, options, value, disabled, onChange }: Props<Value>) {
  const name = useId();
  return (
    <fieldset disabled={disabled} className="min-w-0">
      <legend className="mb-1.5 font-medium">{label}</legend>
      <div className="divide-y overflow-hidden rounded-lg border">
        {(Object.entries(options) as [Value, Option][]).map(([key, option]) => (
          <label
            key={key}
            className="flex gap-2.5 px-3 py-1.5 has-enabled:cursor-pointer has-checked:bg-accent-soft"
          >
            <input
              type="radio"
              name={name}
              aria-label={option.label}
              aria-description={option.effect}
              checked={key === value}
              disabled={option.disabled}
              onChange={() => onChange(key)}
              className="mt-0.5 size-4 shrink-0 accent-accent-solid"
            />
            <span className="wrap-anywhere min-w-0">
              <strong className="block">{option.label}</strong>
              <span className="block text-muted text-xs">{option.effect}</span>
            </span>
          </label>
        ))}
      </div>
    </fieldset>
  );
}
