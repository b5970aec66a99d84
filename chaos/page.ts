import { setTimeout as sleep } from "node:timers/promises";
import pRetry from "p-retry";
import type { Json, RestCaller } from "@/test/harness/caller";

/** The inbox as an open page holds it. Like the page, it reads only when its stream connects or tells of a change. */
export function openPage(url: string, person: RestCaller) {
  const closing = new AbortController();
  const { signal } = closing;
  const page = { items: [] as Json[], connected: false, close: () => closing.abort() };

  async function read() {
    const options = { retries: 1000, factor: 1, minTimeout: 200, signal };
    page.items = (await pRetry(() => person.get("/inbox?view=all&limit=1000"), options)).items;
  }

  async function follow() {
    const headers = { ...person.headers, accept: "text/event-stream" };
    const response = await fetch(`${url}/api/trpc/live.changes`, { headers, signal });
    if (!response.ok || !response.body) return;
    for await (const text of response.body.pipeThrough(new TextDecoderStream())) {
      if (/event: connected|"inbox":true/.test(text)) await read();
      page.connected = true;
    }
  }

  (async () => {
    while (!signal.aborted) {
      await follow().catch(() => undefined);
      page.connected = false;
      await sleep(200);
    }
  })();
  return page;
}

export type Page = ReturnType<typeof openPage>;
