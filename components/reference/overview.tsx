import { Download } from "lucide-react";
import { Prose } from "@/components/document/prose";
import { buttonStyle } from "@/components/ui/button";
import { CopyableCommand } from "@/components/ui/copy";
import { Facts, Section } from "@/components/ui/layout";
import { Fields } from "./fields";
import { fieldsOf, type OpenApi } from "./openapi";

export const DOCUMENT = "/api/v1/openapi.json";

export function Overview({ api }: { api: OpenApi }) {
  const [{ url }] = api.servers;
  const signIn = `curl ${new URL("/api/auth/sign-in/email", url)} --cookie-jar cookies.txt --json '{"email": "…", "password": "…"}'`;
  return (
    <>
      <header className="flex items-start justify-between gap-4">
        <div className="flex flex-col gap-1">
          <h1 className="font-medium text-xl">API reference</h1>
          <Facts>
            <span>Version {api.info.version}</span>
            <span>{url}</span>
          </Facts>
        </div>
        <a href={DOCUMENT} download className={buttonStyle()}>
          <Download aria-hidden className="size-3.5" />
          OpenAPI
        </a>
      </header>
      <Prose text={api.info.description} />
      <Section title="MCP">
        <p className="text-muted">
          The agents' calls are also tools, for any MCP client that sends an agent's key.
        </p>
        <CopyableCommand text={new URL("/api/mcp", url).href} label="Copy the address" />
      </Section>
      <Section title="Signing in from a script">
        <CopyableCommand text={signIn} />
      </Section>
      <Section title="Errors">
        <Fields api={api} fields={fieldsOf(api, api.components.schemas.Error ?? {})} />
      </Section>
    </>
  );
}
