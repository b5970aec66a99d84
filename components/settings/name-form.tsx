import { useState } from "react";
import { messageOf } from "@/components/api/errors";
import { Button } from "@/components/ui/button";
import { Form } from "@/components/ui/form";
import { Field, Input } from "@/components/ui/input";

type Props = {
  name: string;
  hint: string;
  readOnly?: boolean;
  call: { isPending: boolean; error: unknown };
  onRename: (name: string) => void;
};

export function NameForm({ name, hint, readOnly, call, onRename }: Props) {
  const [typed, setTyped] = useState(name);
  return (
    <Form className="max-w-md" onSubmit={() => onRename(typed)}>
      <Field label="Name" hint={hint} error={call.error ? messageOf(call.error) : undefined}>
        {(control) => (
          <div className="flex gap-2">
            <Input
              {...control}
              required
              readOnly={readOnly}
              value={typed}
              onChange={({ target }) => setTyped(target.value)}
            />
            {!readOnly && (
              <Button type="submit" disabled={typed.trim() === name} busy={call.isPending}>
                Rename
              </Button>
            )}
          </div>
        )}
      </Field>
    </Form>
  );
}
