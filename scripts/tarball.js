import { gzipSync } from "node:zlib";

const BLOCK = 512;
/** The date that npm gives every packed file, so that the same files always make the same bytes. */
const MODIFIED = Date.UTC(1985, 9, 26, 8, 15) / 1000;

const octal = (number, digits) => number.toString(8).padStart(digits, "0");

/** A ustar header. It has 100 bytes for a file's name, and 155 for its folder. */
function header(path, size, mode) {
  const [, folder, name] = /^(.*)\/(.*)$/.exec(path);
  if (Buffer.byteLength(name) > 100 || Buffer.byteLength(folder) > 155)
    throw new Error(`The path ${path} is too long for a tarball.`);
  const block = Buffer.alloc(BLOCK);
  block.write(name, 0);
  block.write(octal(mode, 7), 100);
  block.write(`${octal(0, 7)}\0${octal(0, 7)}`, 108);
  block.write(octal(size, 11), 124);
  block.write(octal(MODIFIED, 11), 136);
  // The checksum counts its own field as spaces. The 0 after it stands for a regular file.
  block.write(`${" ".repeat(8)}0`, 148);
  block.write("ustar\x0000", 257);
  block.write(folder, 345);
  const checksum = block.reduce((sum, byte) => sum + byte);
  block.write(`${octal(checksum, 6)}\0`, 148);
  return block;
}

/** An npm tarball of `files`, a map from path to bytes. One that starts with `#!` is executable. */
export function tarball(files) {
  const entries = [...files.keys()].sort().flatMap((path) => {
    const bytes = files.get(path);
    const mode = bytes.toString("latin1", 0, 2) === "#!" ? 0o755 : 0o644;
    return [header(`package/${path}`, bytes.length, mode), bytes, Buffer.alloc(-bytes.length & (BLOCK - 1))];
  });
  return gzipSync(Buffer.concat([...entries, Buffer.alloc(2 * BLOCK)]));
}
