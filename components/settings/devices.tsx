import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { JoinCommands } from "@/components/account/join-commands";
import { useTRPC } from "@/components/api/trpc";
import { reveal } from "@/components/document/reveal";
import { useWritableProjects } from "@/components/runs/new-plan";
import { Button } from "@/components/ui/button";
import { FormDialog } from "@/components/ui/form-dialog";
import { Facts, Section } from "@/components/ui/layout";
import { Loaded } from "@/components/ui/states";
import { Time } from "@/components/ui/time";
import type { DeviceView } from "@/server/features/team/wire";
import { EmptyNote, Row, Rows } from "./parts";
import { useRefreshAfter } from "./project";

export function Devices() {
  // A login is approved in another tab.
  const query = useQuery(useTRPC().devices.list.queryOptions(undefined, { refetchOnWindowFocus: "always" }));
  const [revoking, setRevoking] = useState<DeviceView | null>(null);
  if (useWritableProjects().length === 0)
    return (
      <Section title="Your devices">
        <EmptyNote>A device sends work, which needs the reviewer role. Ask an admin for it.</EmptyNote>
      </Section>
    );
  return (
    <>
      <Section title="Your devices">
        <Loaded query={query}>
          {({ items }) =>
            items.length === 0 ? (
              <EmptyNote>None yet. A device's runs carry your name, and come to you first.</EmptyNote>
            ) : (
              <Rows label="Devices">
                {items.map((device) => (
                  <DeviceRow key={device.id} device={device} onRevoke={() => setRevoking(device)} />
                ))}
              </Rows>
            )
          }
        </Loaded>
        {revoking && <Revoke device={revoking} onClose={() => setRevoking(null)} />}
      </Section>
      <Section title="Add a device">
        <JoinCommands />
      </Section>
    </>
  );
}

function DeviceRow({ device, onRevoke }: { device: DeviceView; onRevoke: () => void }) {
  const note = (
    <Facts>
      <span>{device.project.name}</span>
      <span>
        logged in <Time at={device.created_at} />
      </span>
    </Facts>
  );
  return (
    <Row title={reveal(device.name)} note={note}>
      <Button aria-label={`Revoke ${device.name}`} onClick={onRevoke}>
        Revoke
      </Button>
    </Row>
  );
}

function Revoke({ device, onClose }: { device: DeviceView; onClose: () => void }) {
  const revoke = useMutation(useTRPC().devices.revoke.mutationOptions(useRefreshAfter(onClose)));
  return (
    <FormDialog
      danger
      title={`Revoke ${device.name}?`}
      description="Its key stops working at once. To use that device again, log in again there."
      action="Revoke key"
      call={revoke}
      onClose={onClose}
      onSubmit={() => revoke.mutate({ key_id: device.id })}
    />
  );
}
