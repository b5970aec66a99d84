// The server without pages in a process of its own, for tests that kill it. It prints its port.
import { startBareServer } from "./server";

console.log((await startBareServer(process.env)).port);
