import { writeFileSync } from "node:fs";
import { join } from "node:path";
import which from "which";
import { ServerProcess } from "@/test/harness/processes";
import { logTo, type Replica } from "./processes";

/** nginx in one process, taking the replicas in turn. */
export function startProxy(folder: string, port: number, replicas: Replica[]) {
  const nginx = which.sync("nginx", { path: `${process.env.PATH}:/usr/sbin`, nothrow: true });
  if (!nginx)
    throw new Error(
      "The replicas need nginx. Install it (apt-get install nginx-light), or choose other stages with --only.",
    );
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(
    (kind) => `${kind}_temp_path ${folder}/${kind};`,
  );
  const settings = join(folder, "nginx.conf");
  writeFileSync(
    settings,
    `daemon off; master_process off; pid ${folder}/nginx.pid; error_log stderr;
    events {}
    http {
      access_log off; ${temporary.join(" ")}
      upstream countersign { ${replicas.map(({ url }) => `server ${new URL(url).host} max_fails=0;`).join(" ")} keepalive 32; }
      server {
        listen 127.0.0.1:${port};
        location / {
          proxy_pass http://countersign;
          proxy_http_version 1.1;
          proxy_set_header Host $http_host;
          proxy_set_header Connection "";
          proxy_buffering off;
        }
      }
    }`,
  );
  const program = [nginx, "-e", "stderr", "-c", settings];
  const proxy = new ServerProcess({}, { program, onLine: logTo(join(folder, "nginx.log")) });
  proxy.launch();
  return proxy;
}
