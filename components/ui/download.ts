/** Saves what is at an address, and leaves the page where it is. Without a name, the server gives one. */
export function download(href: string, name = ""): void {
  Object.assign(document.createElement("a"), { href, download: name }).click();
}

export function downloadText(parts: string[], type: string, name: string): void {
  const href = URL.createObjectURL(new Blob(parts, { type }));
  download(href, name);
  URL.revokeObjectURL(href);
}
