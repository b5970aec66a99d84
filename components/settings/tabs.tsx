import {
  Bot,
  Folder,
  Gauge,
  KeyRound,
  type LucideIcon,
  Scale,
  ScrollText,
  Send,
  Siren,
  UserRound,
  Users,
} from "lucide-react";
import type { ComponentType } from "react";
import { ChannelSettings } from "@/components/escalation/channel-settings";
import { AuditLog } from "./audit-log";
import { Bounds } from "./bounds";
import { Escalation } from "./escalation";
import { General } from "./general";
import { Keys } from "./keys";
import { People } from "./people";
import { PolicyAndConventions } from "./policy";
import type { InProject } from "./project";
import { Reviewers } from "./reviewers";

export type Tab = { id: string; label: string; icon: LucideIcon; lead: string };
type ProjectTab = Tab & { adminsOnly?: true; Content: ComponentType<InProject> };

export const PROJECT_TABS: ProjectTab[] = [
  {
    id: "reviewers",
    label: "Reviewers",
    icon: Bot,
    lead: "The models that review this project's work. The first that is not of the author's family is asked, and the next if it fails.",
    Content: Reviewers,
  },
  {
    id: "policy",
    label: "Policy",
    icon: Scale,
    lead: "Whose signature work needs, and what it is held to.",
    Content: PolicyAndConventions,
  },
  {
    id: "bounds",
    label: "Bounds",
    icon: Gauge,
    lead: "Where a loop stops and a person is called.",
    Content: Bounds,
  },
  {
    id: "escalation",
    label: "Escalation",
    icon: Siren,
    lead: "Who an alarm reaches, in order.",
    Content: Escalation,
  },
  {
    id: "channels",
    label: "Channels",
    icon: Send,
    lead: "How alarms and runs' outcomes reach people and programs.",
    adminsOnly: true,
    Content: ({ project }) => <ChannelSettings projectId={project.id} />,
  },
  {
    id: "people",
    label: "People",
    icon: Users,
    lead: "Who can read this project, decide in it and manage it.",
    Content: People,
  },
  {
    id: "keys",
    label: "Keys",
    icon: KeyRound,
    lead: "A key lets an agent send work to this project and read its runs. No key can approve a plan.",
    adminsOnly: true,
    Content: Keys,
  },
  {
    id: "audit",
    label: "Audit log",
    icon: ScrollText,
    lead: "What people did in this project, newest first.",
    adminsOnly: true,
    Content: AuditLog,
  },
  {
    id: "project",
    label: "Project",
    icon: Folder,
    lead: "Its name, and its id for the API.",
    Content: General,
  },
];

export const ACCOUNT_TAB: Tab = {
  id: "account",
  label: "Your account",
  icon: UserRound,
  lead: "The same in all your projects.",
};
