"use client";

import { Eye } from "lucide-react";
import Link from "next/link";
import { useRouter } from "next/navigation";
import { createSerializer, parseAsString, useQueryStates } from "nuqs";
import { useCommands } from "@/components/shell/commands";
import { PageTitle } from "@/components/shell/page-title";
import { useMe } from "@/components/shell/session";
import { buttonStyle } from "@/components/ui/button";
import { cn } from "@/components/ui/cn";
import { Select } from "@/components/ui/input";
import { Column } from "@/components/ui/layout";
import { Notice } from "@/components/ui/notice";
import { Account } from "./account";
import { ProjectSwitcher } from "./project-switcher";
import { ACCOUNT_TAB, PROJECT_TABS } from "./tabs";

const PLACE = { project: parseAsString, tab: parseAsString };
const addressOf = createSerializer(PLACE);

export function SettingsPage() {
  const { projects } = useMe();
  const router = useRouter();
  const [place, setPlace] = useQueryStates(PLACE, { history: "push" });
  // Falling back to another project would have someone change the wrong one.
  const project = place.project ? projects.find(({ id }) => id === place.project) : projects[0];
  const projectTabs = PROJECT_TABS.filter(
    ({ adminsOnly }) => project && (!adminsOnly || project.role === "admin"),
  );
  const projectTab =
    place.tab === ACCOUNT_TAB.id
      ? undefined
      : (projectTabs.find(({ id }) => id === place.tab) ?? projectTabs[0]);
  const tabs = [...projectTabs, ACCOUNT_TAB];
  const current = projectTab ?? ACCOUNT_TAB;
  const hrefOf = (tab: string) => addressOf("/settings", { ...place, tab });
  useCommands(
    "Settings",
    tabs.map(({ id, label }) => ({ label: `Settings: ${label}`, run: () => router.push(hrefOf(id)) })),
  );

  return (
    <div className="flex min-h-0 flex-1 max-md:flex-col">
      <PageTitle>{`${current.label} · Settings`}</PageTitle>
      <div className="flex shrink-0 gap-3 bg-panel p-3 max-md:border-b max-md:*:min-w-0 max-md:*:flex-1 md:w-60 md:flex-col md:overflow-y-auto md:border-r">
        {project && <ProjectSwitcher project={project} onChange={(id) => setPlace({ project: id })} />}
        <Select
          aria-label="Section"
          className="md:hidden"
          value={current.id}
          onChange={({ target }) => setPlace({ tab: target.value })}
          options={tabs.map(({ id, label }) => [id, label])}
        />
        <nav aria-label="Settings" className="flex flex-col gap-0.5 max-md:hidden">
          {tabs.map(({ id, label, icon: Icon }) => (
            <Link
              key={id}
              href={hrefOf(id)}
              prefetch={false}
              aria-current={id === current.id ? "page" : undefined}
              className={buttonStyle({
                variant: "ghost",
                className: cn(
                  "justify-start gap-2 px-2.5 aria-[current]:bg-line/70 aria-[current]:text-ink",
                  id === ACCOUNT_TAB.id && "not-first:mt-4",
                ),
              })}
            >
              <Icon aria-hidden className="size-3.5" />
              {label}
            </Link>
          ))}
        </nav>
      </div>
      <div
        key={`${project?.id} ${current.id}`}
        className="relative min-w-0 flex-1 scroll-pb-20 overflow-y-auto"
      >
        <Column className="max-w-3xl md:px-8 md:py-6">
          <div>
            <h1 className="font-medium text-xl tracking-tight">{current.label}</h1>
            <p className="mt-1 text-muted">{current.lead}</p>
          </div>
          {!project && <NoProject hasOthers={projects.length > 0} />}
          {projectTab && project && project.role !== "admin" && (
            <Notice icon={Eye}>
              You are a {project.role} in {project.name}. Only its admins can change this.
            </Notice>
          )}
          {projectTab && project ? <projectTab.Content project={project} /> : <Account />}
        </Column>
      </div>
    </div>
  );
}

function NoProject({ hasOthers }: { hasOthers: boolean }) {
  const action = hasOthers && (
    <Link href="/settings" className={buttonStyle()}>
      Go to your projects
    </Link>
  );
  return (
    <Notice tone="warning" title={`You are not in ${hasOthers ? "that" : "any"} project.`} action={action}>
      Ask one of its admins for an invitation.
    </Notice>
  );
}
