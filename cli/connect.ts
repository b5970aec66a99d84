import { createClient } from "@/client/index";

/** Someone is watching a command, so a server that is down is reported quickly. A wait is more patient. */
export function connect() {
  return createClient({ retrySeconds: 1.5 });
}
