import { z } from "zod";
import {
  procedureFor,
  publicProcedure,
  rest,
  reviewer,
  router,
  viewer,
} from "@/server/engine/calls/procedure";
import * as wire from "@/server/features/team/wire";
import { Id } from "@/server/protocol/fields";
import { ROUTES } from "@/server/protocol/routes";
import { approveLogin, findLogin, refuseLogin } from "./answer-login";
import { listDevices, logOut, revokeDevice } from "./own-devices";
import { loginOutcome, startLogin } from "./start-login";

export const devices = router({
  startLogin: publicProcedure
    .meta(rest(ROUTES.devices.startLogin, "Ask for a code, with which a person approves a device's key"))
    .input(wire.StartLoginInput)
    .output(wire.StartedLogin)
    .mutation(({ ctx, input }) => startLogin(ctx.app, ctx.address?.() ?? "this process", input)),

  loginOutcome: publicProcedure
    .meta(rest(ROUTES.devices.loginOutcome, "Ask whether a login has been approved"))
    .input(wire.KeyHashInput)
    .output(wire.LoginOutcome)
    .mutation(({ ctx, input }) => loginOutcome(ctx.app, input.key_hash)),

  // A mutation, so that the code travels in the body and not in an address that proxies log.
  findLogin: viewer
    .input(wire.CodeInput)
    .output(wire.WaitingLogin)
    .mutation(({ ctx, input }) => findLogin(ctx, input)),

  approveLogin: reviewer
    .meta(rest("POST /logins/approval", "Make a waiting device's key your personal key in a project"))
    .input(wire.ApproveLoginInput)
    .output(wire.DeviceView)
    .mutation(({ ctx, input }) => approveLogin(ctx, input)),

  refuseLogin: viewer
    .meta(rest("POST /logins/refusal", "Refuse a waiting device"))
    .input(wire.CodeInput)
    .output(wire.WaitingLogin)
    .mutation(({ ctx, input }) => refuseLogin(ctx, input)),

  list: viewer
    .meta(rest("GET /me/devices", "List the devices that hold a personal key of yours"))
    .output(z.object({ items: z.array(wire.DeviceView) }))
    .query(({ ctx }) => listDevices(ctx)),

  revoke: viewer
    .meta(rest("POST /me/devices/{key_id}/revocation", "Revoke the key of one of your devices"))
    .input(z.strictObject({ key_id: Id }))
    .output(wire.Gone)
    .mutation(({ ctx, input }) => revokeDevice(ctx, input)),

  logOut: procedureFor(["key"], "viewer")
    .meta(rest(ROUTES.devices.logOut, "Revoke the personal key that makes this call"))
    .output(wire.Gone)
    .mutation(({ ctx }) => logOut(ctx)),
});
