import type { PersonRef } from "@/server/protocol/actor";
import type { ValidationResult } from "@/server/protocol/trace/records";
import type { Submission, WorkRefusal } from "./records";

export type RecalledWork = {
  /** `same`: of this very change, and not only of earlier work that it holds. */
  person: { refusal: WorkRefusal; same: boolean; owners: PersonRef[] } | null;
  model: { run_id: string; result: ValidationResult } | null;
};

export type WorkSubject = Pick<Submission, "patch" | "terms"> & { inherits: string[] };
