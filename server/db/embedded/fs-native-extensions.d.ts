// Pinned to 1.5.0, which ships no types: 1.6.0 crashes Node 20 when it is loaded.
declare module "fs-native-extensions" {
  export function waitForLock(descriptor: number): Promise<void>;
}
