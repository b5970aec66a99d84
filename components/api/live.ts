import { useQueryClient } from "@tanstack/react-query";
import { BroadcastChannel, createLeaderElection } from "broadcast-channel";
import { useEffect, useState } from "react";
import { isSignedOut } from "./errors";
import { type Changes, refresh, touchedBy } from "./query-client";
import { throttleChanges } from "./throttle";
import { trpcClient } from "./trpc";

type Message =
  { kind: "changes"; changes: Changes } | { kind: "connected" | "lost" | "signed_out" | "joined" };

const RETRY_MS = 2000;

/** tRPC retries some failures by itself; this retries the rest. */
function openStream(tell: (message: Message) => void): () => void {
  let retry: ReturnType<typeof setTimeout> | undefined;
  const again = (error?: unknown) => {
    tell({ kind: isSignedOut(error) ? "signed_out" : "lost" });
    clearTimeout(retry);
    retry = setTimeout(() => {
      subscription = subscribe();
    }, RETRY_MS);
  };
  const subscribe = () =>
    trpcClient.live.changes.subscribe(undefined, {
      onStarted: () => tell({ kind: "connected" }),
      onData: (changes) => tell({ kind: "changes", changes }),
      onConnectionStateChange: ({ error }) => error && tell({ kind: "lost" }),
      onError: again,
      onStopped: again,
    });
  let subscription = subscribe();
  return () => {
    subscription.unsubscribe();
    clearTimeout(retry);
  };
}

/** A browser allows six connections to a server, so one tab holds the stream and tells the others. */
function shareStream(receive: (message: Message) => void): () => void {
  const channel = new BroadcastChannel<Message>("countersign-live");
  let closeStream: (() => void) | undefined;
  let lost = false;
  const tell = (message: Message) => {
    if (channel.isClosed) return;
    lost = message.kind === "lost";
    receive(message);
    void channel.postMessage(message);
  };
  channel.onmessage = (message) => {
    if (message.kind !== "joined") receive(message);
    else if (lost) tell({ kind: "lost" });
  };
  void channel.postMessage({ kind: "joined" });
  void createLeaderElection(channel)
    .awaitLeadership()
    .then(() => {
      if (!channel.isClosed) closeStream = openStream(tell);
    });
  return () => {
    void channel.close();
    closeStream?.();
  };
}

/** Keeps every query current, and says whether the connection is lost. */
export function useLiveUpdates(): { lost: boolean } {
  const client = useQueryClient();
  const [lost, setLost] = useState(false);
  useEffect(() => {
    const changed = throttleChanges((changes) => void refresh(client, touchedBy(changes)));
    return shareStream((message) => {
      setLost(message.kind === "lost");
      if (message.kind === "changes") changed(message.changes);
      // Anything may have happened meanwhile; a query that finds the session gone leads to sign-in.
      else if (message.kind !== "lost") void refresh(client, () => true);
    });
  }, [client]);
  return { lost };
}
