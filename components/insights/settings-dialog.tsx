import { useMutation, useQuery } from "@tanstack/react-query";
import { trpcClient, useTRPC } from "@/components/api/trpc";
import { useRefreshAfter } from "@/components/settings/project";
import { Button } from "@/components/ui/button";
import { Dialog, DialogActions } from "@/components/ui/dialog";
import { Form } from "@/components/ui/form";
import { Input, InputField } from "@/components/ui/input";
import { ErrorNotice } from "@/components/ui/notice";
import { Loaded } from "@/components/ui/states";
import { toast } from "@/components/ui/toast";
import type { InsightsView } from "@/server/features/insights/wire/shapes";

const SIDES = ["input", "output"] as const;

export function SettingsDialog({ insights, onClose }: { insights: InsightsView; onClose: () => void }) {
  const { project_id, prices, pairs } = insights;
  const query = useQuery(useTRPC().settings.get.queryOptions({ project_id }, { gcTime: 0 }));
  const configured = query.data?.server.reviewers.map(({ name }) => name) ?? [];
  const reviewers = [
    ...new Set([...configured, ...[...prices, ...pairs].flatMap((one) => one.reviewer || [])]),
  ];
  const save = useMutation({
    async mutationFn(field: (name: string) => string) {
      const entered = reviewers.flatMap((reviewer, index) => {
        const [input, output] = SIDES.map((side) => field(`${side} ${index}`));
        if (!input !== !output) throw new Error(`Give ${reviewer} both prices, or neither.`);
        return input ? { reviewer, input: Number(input), output: Number(output) } : [];
      });
      await trpcClient.insights.setPrices.mutate({ project_id, prices: entered });
      await trpcClient.settings.update.mutate({ project_id, spot_check_percent: Number(field("percent")) });
    },
    ...useRefreshAfter(() => {
      toast.success("Saved");
      onClose();
    }),
  });
  return (
    <Dialog title="Prices and spot checks" onClose={onClose}>
      <Loaded query={query}>
        {({ settings }) => (
          <Form onSubmit={save.mutate}>
            <fieldset className="grid min-w-0 grid-cols-[minmax(0,1fr)_5.5rem_5.5rem] items-center gap-2">
              <legend className="mb-1.5 font-medium">US dollars for a million tokens</legend>
              {["Reviewer", "Input", "Output"].map((name) => (
                <span key={name} aria-hidden className="text-muted text-xs">
                  {name}
                </span>
              ))}
              {reviewers.map((reviewer, index) => (
                <div key={reviewer} className="contents">
                  <span className="wrap-anywhere">{reviewer}</span>
                  {SIDES.map((side) => (
                    <Input
                      key={side}
                      name={`${side} ${index}`}
                      aria-label={`Price of ${reviewer}'s ${side}`}
                      type="number"
                      min={0}
                      max={1e6}
                      step="any"
                      defaultValue={prices.find((price) => price.reviewer === reviewer)?.[side]}
                    />
                  ))}
                </div>
              ))}
              <p className="col-span-3 text-muted text-xs">
                {reviewers.length > 0
                  ? "Prices apply to past runs too. Left empty, a cost shows as unknown; enter 0 for a model that costs nothing."
                  : "No reviewer is configured."}
              </p>
            </fieldset>
            <InputField
              label="Spot checks, in percent of verdicts"
              hint="This share also goes to a person, with the verdict hidden. 0 turns it off."
              name="percent"
              type="number"
              required
              min={0}
              max={100}
              step="any"
              className="w-22"
              defaultValue={settings.spot_check_percent}
            />
            <ErrorNotice error={save.error} />
            <DialogActions>
              <Button onClick={onClose}>Cancel</Button>
              <Button type="submit" variant="primary" busy={save.isPending}>
                Save
              </Button>
            </DialogActions>
          </Form>
        )}
      </Loaded>
    </Dialog>
  );
}
