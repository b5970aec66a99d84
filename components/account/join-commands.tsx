import { CopyableCommand } from "@/components/ui/copy";
import { installCommand } from "@/server/protocol/versions";

/** What a developer runs to put their coding agents behind this server. */
export function JoinCommands() {
  const commands = {
    install: installCommand(location.origin),
    login: `countersign login ${location.origin}`,
    setup: "countersign setup",
  };
  return (
    <>
      {Object.entries(commands).map(([name, text]) => (
        <CopyableCommand key={name} text={text} label={`Copy the ${name} command`} />
      ))}
      <p className="text-muted text-xs">On the server's own machine, skip the first.</p>
    </>
  );
}
