import { z } from "zod";
import { admin, router } from "@/server/api/trpc";
import {
  AddChannelInput,
  ChannelInput,
  ChannelTest,
  ChannelView,
  ProjectChannels,
} from "@/server/protocol/wire/channels";
import {
  addChannel,
  listChannels,
  removeChannel,
  testChannel,
} from "@/server/services/alarms/manage-channels";

const Named = z.object({ id: z.string() });

export const channels = router({
  list: admin
    .meta({ rest: "GET /projects/{project_id}/channels", summary: "List where a project's alarms go" })
    .input(ProjectChannels)
    .output(z.object({ items: z.array(ChannelView) }))
    .query(({ ctx, input }) => listChannels(ctx, input)),

  add: admin
    .meta({ rest: "POST /projects/{project_id}/channels", summary: "Add a channel for alarms" })
    .input(AddChannelInput)
    .output(Named)
    .mutation(({ ctx, input }) => addChannel(ctx, input)),

  remove: admin
    .meta({ rest: "POST /projects/{project_id}/channels/{id}/remove", summary: "Remove a channel" })
    .input(ChannelInput)
    .output(Named)
    .mutation(({ ctx, input }) => removeChannel(ctx, input)),

  test: admin
    .meta({
      rest: "POST /projects/{project_id}/channels/{id}/test",
      summary: "Send a test message on a channel",
    })
    .input(ChannelInput)
    .output(ChannelTest)
    .mutation(({ ctx, input }) => testChannel(ctx, input)),
});
