import { invitations, keys, people } from "./team-access";
import { projects, settings } from "./team-projects";
import { audit, purges } from "./team-records";

export const teamRouters = { projects, settings, people, invitations, keys, audit, purges };
