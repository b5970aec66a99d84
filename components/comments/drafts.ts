export function draftId(): string {
  return crypto.getRandomValues(new Uint32Array(2)).join("-");
}

/** Puts a draft in the place of its earlier form, or else at the end. */
export function withDraft<Draft extends { id: string }>(drafts: Draft[], draft: Draft): Draft[] {
  const known = drafts.some(({ id }) => id === draft.id);
  return known ? drafts.map((other) => (other.id === draft.id ? draft : other)) : [...drafts, draft];
}
