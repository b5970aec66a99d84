import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { useEffect, useRef } from "react";
import { toast } from "@/components/ui/toast";
import { DEMO_PATH, type DemoOrder, type DemoStatus } from "./status";

const queryKey = [["demo"]];

async function ask(order?: DemoOrder): Promise<DemoStatus> {
  const response = await fetch(DEMO_PATH, order && { method: "POST", body: JSON.stringify(order) });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.message);
  return answer;
}

export function useDemo() {
  const client = useQueryClient();
  const { data: status, isError } = useQuery({ queryKey, queryFn: () => ask(), refetchInterval: 700 });
  const order = useMutation({
    mutationFn: ask,
    async onSuccess(answer) {
      await client.cancelQueries({ queryKey });
      client.setQueryData(queryKey, answer);
    },
    onError: () => toast.error("The demo did not answer. Is it still running?"),
  });

  // After a reset, in this tab or another, nothing on the page exists any more.
  const stage = useRef<string>(undefined);
  useEffect(() => {
    stage.current ??= status?.stage;
    if (status && status.stage !== stage.current) location.assign("/");
  }, [status]);
  return { status, stopped: isError, order };
}

export type Demo = ReturnType<typeof useDemo>;
