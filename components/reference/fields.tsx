import { ChevronRight } from "lucide-react";
import { useState } from "react";
import { Prose } from "@/components/document/prose";
import { cn } from "@/components/ui/cn";
import { Facts } from "@/components/ui/layout";
import { plural } from "@/server/protocol/text";
import { type Field, fieldsOf, type OpenApi, type Schema, typeOf, variantsOf } from "./openapi";

/** `given`: the caller writes these, so it matters which are required. */
type Props = { api: OpenApi; given?: boolean };

function limitsOf({ maximum, maxItems, maxLength }: Schema): string[] {
  const limits = [
    maximum !== undefined && maximum < Number.MAX_SAFE_INTEGER && maximum.toLocaleString("en"),
    maxItems && plural(maxItems, "item"),
    maxLength && plural(maxLength, "character"),
  ];
  return limits.flatMap((limit) => (limit ? `at most ${limit}` : []));
}

function FieldRow({ api, given, field: { name, required, schema } }: Props & { field: Field }) {
  const [open, setOpen] = useState(false);
  const variants = variantsOf(api, schema);
  const description = [schema, ...variants].find((each) => each.description)?.description;
  const values = variants.flatMap((each) => (each.items ?? each).enum ?? []).map(String);
  const inner = fieldsOf(api, schema);
  return (
    <li className="flex flex-col gap-1 px-3 py-2">
      <div className="flex flex-wrap items-baseline gap-x-2">
        <code className="wrap-anywhere font-medium font-mono">{name}</code>
        <Facts>
          <span>{typeOf(schema)}</span>
          {given && required && <span className="text-warning">required</span>}
          {given && variants.flatMap(limitsOf).map((limit) => <span key={limit}>{limit}</span>)}
          {given && schema.default != null && <span>default {JSON.stringify(schema.default)}</span>}
        </Facts>
        {inner.length > 0 && (
          <button
            type="button"
            aria-expanded={open}
            aria-label={`${plural(inner.length, "field")} of ${name}`}
            onClick={() => setOpen(!open)}
            className="ml-auto inline-flex items-center gap-0.5 self-center rounded text-accent text-xs max-md:-my-3 max-md:min-h-11"
          >
            <ChevronRight aria-hidden className={cn("size-3.5", open && "rotate-90")} />
            {plural(inner.length, "field")}
          </button>
        )}
      </div>
      {description && <Prose text={description} />}
      {values.length > 0 && (
        <div className="flex flex-wrap gap-1">
          {values.map((value) => (
            <code key={value} className="rounded bg-hover px-1 py-px font-mono text-muted text-xs">
              {value}
            </code>
          ))}
        </div>
      )}
      {open && <Fields api={api} given={given} fields={inner} />}
    </li>
  );
}

export function Fields({ fields, ...props }: Props & { fields: Field[] }) {
  return (
    <ul className="divide-y rounded-lg border">
      {fields.map((field) => (
        <FieldRow key={field.name} field={field} {...props} />
      ))}
    </ul>
  );
}
