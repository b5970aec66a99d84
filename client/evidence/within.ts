/** The first items of a list: at most `count`, and at most `bytes` as JSON. Long paths could else fill a request. */
export function within<T>(items: T[], count: number, bytes: number): T[] {
  let room = bytes;
  const first = items.slice(0, count);
  const over = first.findIndex((item) => {
    room -= Buffer.byteLength(JSON.stringify(item));
    return room < 0;
  });
  return over < 0 ? first : first.slice(0, over);
}
