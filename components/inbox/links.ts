export { itemPath as itemHref } from "@/server/protocol/wire/inbox";
