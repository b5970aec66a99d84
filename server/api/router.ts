import { channels } from "./routers/channels";
import { inbox } from "./routers/inbox";
import { runs } from "./routers/runs";
import { session } from "./routers/session";
import { live, system } from "./routers/system";
import { teamRouters } from "./routers/team";
import { router } from "./trpc";

/** Every operation. REST, OpenAPI, MCP, the client and the pages are views of these. */
export const appRouter = router({ runs, inbox, session, system, live, channels, ...teamRouters });
