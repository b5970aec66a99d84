import { Agent, type Dispatcher, EnvHttpProxyAgent } from "undici";
import type { Variables } from "@/local/data-folder";
import { isLoopback } from "@/local/loopback";

/** Picks the way to an address: through the proxy that `variables` name, but never for this machine. */
export function dispatchers(variables: Variables, options: Agent.Options = {}): (url: string) => Dispatcher {
  const setting = (name: string) => variables[name.toLowerCase()] ?? variables[name] ?? "";
  const direct = new Agent(options);
  const proxied = new EnvHttpProxyAgent({
    ...options,
    httpProxy: setting("HTTP_PROXY"),
    httpsProxy: setting("HTTPS_PROXY"),
    noProxy: setting("NO_PROXY"),
  });
  return (url) => (isLoopback(url) ? direct : proxied);
}
