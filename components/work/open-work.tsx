import { Eye } from "lucide-react";
import { useRouter } from "next/navigation";
import { use } from "react";
import { useView, WorkbenchContext } from "@/components/plan/context";
import { Button } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";

/** Stands where the root's task would offer a pass or a failure. */
export function OpenWork({ runId }: { runId: string }) {
  const router = useRouter();
  const [, setView] = useView();
  const hasTabs = use(WorkbenchContext) !== null;
  const open = () => (hasTabs ? setView({ tab: "work" }) : router.push(`/runs/${runId}?tab=work`));
  return (
    <Notice
      icon={Eye}
      className="mt-1.5"
      action={
        <Button size="sm" onClick={open}>
          Open the work
        </Button>
      }
    >
      This work is signed or sent back beside its observed evidence.
    </Notice>
  );
}
