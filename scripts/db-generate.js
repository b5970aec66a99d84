import { generateClient } from "./prisma-client.js";

generateClient();
