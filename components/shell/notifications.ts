import { useQuery } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { useEffect, useRef } from "react";
import { useLocalStorage } from "usehooks-ts";
import { useTRPC } from "@/components/api/trpc";
import { toast } from "@/components/ui/toast";
import { itemPath } from "@/server/features/escalation/wire/inbox";
import { LIMITS } from "@/server/protocol/limits";
import { REASON_LABELS } from "@/server/protocol/run/reasons";

const MOST_AT_ONCE = 3;

/** Once switched on, tells of each item that arrives while the person is looking elsewhere. */
export function useNotifications() {
  const router = useRouter();
  const [wanted, setWanted] = useLocalStorage("countersign:notifications", false);
  const supported = "Notification" in window;
  const enabled = wanted && supported && Notification.permission === "granted";
  const list = useTRPC().inbox.list.queryOptions({ view: "all", limit: LIMITS.pageSize }, { enabled });
  const items = useQuery(list).data?.items;
  const known = useRef<Set<string>>(null);

  useEffect(() => {
    const before = known.current;
    known.current = enabled && items ? new Set(items.map((item) => item.id)) : null;
    if (!before || !enabled || !items || document.hasFocus()) return;
    for (const item of items.filter(({ id }) => !before.has(id)).slice(0, MOST_AT_ONCE)) {
      // The tag makes one notification of those that several tabs raise.
      const notification = new Notification(REASON_LABELS[item.reason], {
        body: item.run_title,
        tag: item.id,
      });
      notification.onclick = () => {
        window.focus();
        router.push(itemPath(item));
      };
    }
  }, [enabled, items, router]);

  async function toggle() {
    if (enabled) return setWanted(false);
    const granted = supported && (await Notification.requestPermission()) === "granted";
    setWanted(granted);
    if (granted) toast.success("You will be told when something needs you.");
    else toast.error("This browser does not allow notifications from this site.");
  }

  return { enabled, toggle };
}
