import { router } from "@/server/engine/calls/procedure";
import { devices } from "@/server/features/accounts/devices/router";
import { session } from "@/server/features/accounts/router";
import { coverage } from "@/server/features/coverage/router";
import { channels } from "@/server/features/escalation/channels/router";
import { inbox } from "@/server/features/escalation/inbox/router";
import { insights } from "@/server/features/insights/router";
import { links } from "@/server/features/links/router";
import { purges, records } from "@/server/features/records/router";
import { runs } from "@/server/features/runs/router";
import { live, system } from "@/server/features/system/router";
import { audit, invitations, keys, people, projects, settings } from "@/server/features/team/router";
import { traces } from "@/server/features/traces/router";
import { work } from "@/server/features/work/router";

/** Every operation. REST, OpenAPI, MCP, the client and the pages are views of these. */
export const appRouter = router({
  runs,
  traces,
  work,
  coverage,
  inbox,
  session,
  devices,
  system,
  live,
  channels,
  records,
  links,
  insights,
  projects,
  settings,
  people,
  invitations,
  keys,
  audit,
  purges,
});
