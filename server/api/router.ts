import { channels } from "./routers/channels";
import { inbox } from "./routers/inbox";
import { insights } from "./routers/insights";
import { links } from "./routers/links";
import { records } from "./routers/records";
import { runs } from "./routers/runs";
import { session } from "./routers/session";
import { live, system } from "./routers/system";
import { teamRouters } from "./routers/team";
import { traces } from "./routers/traces";
import { router } from "./trpc";

/** Every operation. REST, OpenAPI, MCP, the client and the pages are views of these. */
export const appRouter = router({
  runs,
  traces,
  inbox,
  session,
  system,
  live,
  channels,
  records,
  links,
  insights,
  ...teamRouters,
});
