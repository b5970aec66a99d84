declare module "pg/lib/utils.js" {
  const utils: { prepareValue(values: unknown[]): string };
  export default utils;
}
