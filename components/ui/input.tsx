import { ChevronDown } from "lucide-react";
import { type ComponentProps, type ComponentType, type ReactNode, useId } from "react";
import { cn } from "./cn";

// Phones zoom in on a field whose text is under 16px.
const CONTROL =
  "w-full rounded-md border border-line-strong bg-canvas px-2.5 text-ink focus-visible:-outline-offset-1 disabled:opacity-50 aria-invalid:border-danger max-md:min-h-11 max-md:text-base";

export function Input({ className, ...props }: ComponentProps<"input">) {
  return <input {...props} className={cn(CONTROL, "h-8", className)} />;
}

export function Textarea({ className, ...props }: ComponentProps<"textarea">) {
  return <textarea rows={3} {...props} className={cn(CONTROL, "block py-1.5", className)} />;
}

type SelectProps = ComponentProps<"select"> & {
  /** They follow any options that are given as children. */
  options?: readonly (readonly [value: string | number, label: string])[];
};

export function Select({ className, options, children, ...props }: SelectProps) {
  return (
    <span className={cn("relative inline-block", className)}>
      <select {...props} className={cn(CONTROL, "h-8 appearance-none truncate pr-7 max-md:text-sm")}>
        {children}
        {options?.map(([value, label]) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
      </select>
      <ChevronDown
        aria-hidden
        className="pointer-events-none absolute top-1/2 right-2 size-3.5 -translate-y-1/2 text-muted"
      />
    </span>
  );
}

export function Checkbox({ children, ...props }: ComponentProps<"input">) {
  return (
    <label className="flex items-center gap-2 max-md:min-h-11">
      <input type="checkbox" {...props} className="size-4 accent-accent-solid" />
      {children}
    </label>
  );
}

type FieldProps = {
  label: ReactNode;
  hint?: ReactNode;
  error?: string;
  children: (control: { id: string; "aria-describedby": string; "aria-invalid": boolean }) => ReactNode;
};

/** Ties a label, a hint and an error to a control: `<Field label="Name">{(p) => <Input {...p} />}</Field>`. */
export function Field({ label, hint, error, children }: FieldProps) {
  const id = useId();
  return (
    <div className="flex flex-col gap-1.5">
      <label htmlFor={id} className="font-medium">
        {label}
      </label>
      {children({ id, "aria-describedby": `${id}-note`, "aria-invalid": Boolean(error) })}
      <p id={`${id}-note`} className={cn("text-xs empty:hidden", error ? "text-danger" : "text-muted")}>
        {error ?? hint}
      </p>
    </div>
  );
}

/** A `Field` that holds one control, and passes it all other props. */
function asField<Props extends object>(Control: ComponentType<Props>) {
  return function ControlField({ label, hint, error, ...props }: Omit<FieldProps, "children"> & Props) {
    return (
      <Field label={label} hint={hint} error={error}>
        {(control) => <Control {...control} {...(props as Props)} />}
      </Field>
    );
  };
}

export const InputField = asField(Input);
export const TextareaField = asField(Textarea);
export const SelectField = asField(Select);
