import type { Variables } from "./data-folder";

const SECRET_NAME = /KEY|TOKEN|SECRET|PASSWORD|^DATABASE_URL$|^SMTP_URL$|_(?:SLACK|WEBHOOK)_URL$/;

/** The values of the variables whose names suggest a secret. */
export function secretValues(variables: Variables): string[] {
  return Object.entries(variables).flatMap(([name, value = ""]) =>
    SECRET_NAME.test(name) && value.trim().length >= 6 ? value.trim() : [],
  );
}

/** The longest go first, since one secret may hold another. */
export function valueHider(values: string[], mask: string): (text: string) => string {
  const sorted = values.toSorted((left, right) => right.length - left.length);
  return (text) => sorted.reduce((rest, value) => rest.replaceAll(value, mask), text);
}
