import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { useTRPC } from "@/components/api/trpc";
import { reveal } from "@/components/document/reveal";
import { useWorkbench } from "@/components/plan/context";
import { Button } from "@/components/ui/button";
import { Form } from "@/components/ui/form";
import { Field, Textarea } from "@/components/ui/input";
import { Section } from "@/components/ui/layout";
import { ErrorNotice } from "@/components/ui/notice";
import type { RunView } from "@/server/features/runs/wire";
import type { Question } from "@/server/protocol/run/inputs";

export function QuestionsForm({ round, questions }: RunView["questions"][number]) {
  const { run, reading } = useWorkbench();
  const answer = useMutation(
    useTRPC().runs.answer.mutationOptions({ onSuccess: (result) => reading.acted(result, true) }),
  );
  const named = questions.map((question, index) => ({ ...question, name: `answer-${index}` }));
  return (
    <Section title="Questions about the request">
      <p className="text-muted">
        Your answers shape the goal, which you confirm next. Leave blank what the clarifier may decide.
      </p>
      <Form
        onSubmit={(field) =>
          answer.mutate({ id: run.id, round, answers: named.map(({ name }) => field(name).trim() || null) })
        }
      >
        {named.map((question) => (
          <Answer key={question.name} {...question} />
        ))}
        <ErrorNotice error={answer.error} />
        <Button type="submit" variant="primary" className="md:self-start" busy={answer.isPending}>
          Send the answers
        </Button>
      </Form>
    </Section>
  );
}

function Answer({ name, text, options }: Question & { name: string }) {
  const [value, setValue] = useState("");
  return (
    <Field label={<span className="wrap-anywhere">{reveal(text)}</span>}>
      {(control) => (
        <>
          <div className="flex flex-wrap gap-1.5 empty:hidden">
            {[...new Set(options)].map((option) => (
              <Button
                key={option}
                size="sm"
                aria-pressed={value === option}
                className="wrap-anywhere h-auto min-h-6 shrink whitespace-normal font-normal aria-pressed:border-accent aria-pressed:bg-accent-soft"
                onClick={() => setValue(value === option ? "" : option)}
              >
                {reveal(option)}
              </Button>
            ))}
          </div>
          <Textarea
            {...control}
            name={name}
            rows={2}
            value={value}
            onChange={(event) => setValue(event.target.value)}
          />
        </>
      )}
    </Field>
  );
}
