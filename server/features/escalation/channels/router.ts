import { z } from "zod";
import { admin, rest, router } from "@/server/engine/calls/procedure";
import * as wire from "@/server/features/escalation/wire/channels";
import { addChannel, changeChannel, listChannels, removeChannel, testChannel } from "./manage-channels";

const Named = z.object({ id: z.string() });

export const channels = router({
  list: admin
    .meta(rest("GET /projects/{project_id}/channels", "List where a project's alarms and outcomes go"))
    .input(wire.ProjectChannels)
    .output(z.object({ items: z.array(wire.ChannelView) }))
    .query(({ ctx, input }) => listChannels(ctx, input)),

  add: admin
    .meta(rest("POST /projects/{project_id}/channels", "Add a channel for alarms or outcomes"))
    .input(wire.AddChannelInput)
    .output(Named)
    .mutation(({ ctx, input }) => addChannel(ctx, input)),

  change: admin
    .meta(rest("POST /projects/{project_id}/channels/{id}", "Choose what a channel is sent"))
    .input(wire.ChangeChannelInput)
    .output(Named)
    .mutation(({ ctx, input }) => changeChannel(ctx, input)),

  remove: admin
    .meta(rest("POST /projects/{project_id}/channels/{id}/remove", "Remove a channel"))
    .input(wire.ChannelInput)
    .output(Named)
    .mutation(({ ctx, input }) => removeChannel(ctx, input)),

  test: admin
    .meta(rest("POST /projects/{project_id}/channels/{id}/test", "Send a test message on a channel"))
    .input(wire.ChannelInput)
    .output(wire.ChannelTest)
    .mutation(({ ctx, input }) => testChannel(ctx, input)),
});
