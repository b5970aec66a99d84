/** A procedure's answer that REST sends as a file. An interface that speaks only JSON gets its address. */
export class Download {
  constructor(
    readonly file: { name: string; type: string; url: string },
    readonly text: AsyncIterable<string>,
  ) {}

  toJSON() {
    return this.file;
  }
}
