import { Eye } from "lucide-react";
import { useRouter } from "next/navigation";
import { use } from "react";
import { useView, WorkbenchContext } from "@/components/plan/context";
import { Button } from "@/components/ui/button";
import { FRESH_WORK_VIEW } from "./address";

/** Stands where the root's task would offer a pass or a failure. */
export function OpenWork({ runId, needed }: { runId: string; needed: boolean }) {
  const router = useRouter();
  const [, setView] = useView();
  const hasTabs = use(WorkbenchContext) !== null;
  const open = () =>
    hasTabs ? setView({ ...FRESH_WORK_VIEW, tab: "work" }) : router.push(`/runs/${runId}?tab=work`);
  return (
    <Button
      variant={needed ? "primary" : "secondary"}
      icon={Eye}
      title="Sign it or send it back there, beside its evidence."
      className="max-md:flex-1"
      onClick={open}
    >
      Open the work
    </Button>
  );
}
