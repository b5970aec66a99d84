import { Prose } from "@/components/document/prose";
import { Badge } from "@/components/ui/badge";
import { CopyButton } from "@/components/ui/copy";
import { Facts, Section } from "@/components/ui/layout";
import { Fields } from "./fields";
import { type Call, curlOf, fieldsOf, type OpenApi, schemaOf } from "./openapi";

const CALLERS: Record<string, string> = {
  key: "An agent's key",
  token: "A trace's token",
  person: "A person",
};
const PLACES = { path: "Path", query: "Query", header: "Headers" };

export function Method({ method }: { method: string }) {
  return (
    <Badge tone={method === "GET" ? "neutral" : "accent"} className="w-11 justify-center font-mono">
      {method}
    </Badge>
  );
}

export function CallDetail({ api, call }: { api: OpenApi; call: Call }) {
  const curl = curlOf(api, call);
  const given = [
    ...Object.entries(PLACES).map(([place, title]) => ({
      title,
      fields: (call.parameters ?? [])
        .filter((parameter) => parameter.in === place)
        .map(({ name, required = false, description, schema }) => ({
          name,
          required,
          schema: { description, ...schema },
        })),
    })),
    { title: "Body", fields: call.requestBody ? fieldsOf(api, schemaOf(call.requestBody)) : [] },
  ];
  const answer = fieldsOf(api, schemaOf(call.responses[200]));
  return (
    <>
      <header className="flex flex-col gap-2">
        <h1 className="font-medium text-xl">
          {call.summary.split("`").map((part, index) => (index % 2 ? <code key={part}>{part}</code> : part))}
        </h1>
        <p className="flex items-center gap-2">
          <Method method={call.method} />
          <code className="wrap-anywhere font-mono">/api/v1{call.path}</code>
        </p>
        <Facts>
          {call.callers.map((caller) => (
            <span key={caller}>{CALLERS[caller] ?? `A ${caller}`}</span>
          ))}
        </Facts>
      </header>
      <div className="flex items-start rounded-lg border bg-panel p-1 pl-3">
        <pre className="wrap-anywhere min-w-0 flex-1 whitespace-pre-wrap py-2 font-mono text-xs">{curl}</pre>
        <CopyButton text={curl} label="Copy the command" />
      </div>
      {given.map(
        ({ title, fields }) =>
          fields.length > 0 && (
            <Section key={title} title={title}>
              <Fields api={api} fields={fields} given />
            </Section>
          ),
      )}
      {answer.length > 0 && (
        <Section title="Answer">
          <Fields api={api} fields={answer} />
        </Section>
      )}
      <Prose text={call.responses.default.description ?? ""} />
    </>
  );
}
