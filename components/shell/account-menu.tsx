import { Bell, BellOff, Braces, Check, Keyboard, LogOut, Monitor, Moon, Sun } from "lucide-react";
import { useRouter } from "next/navigation";
import { useTheme } from "next-themes";
import { signOut } from "@/components/account/auth";
import { messageOf } from "@/components/api/errors";
import { Keys } from "@/components/ui/kbd";
import { Menu, MenuItem, MenuSeparator } from "@/components/ui/menu";
import { toast } from "@/components/ui/toast";
import { useCommands } from "./commands";
import { useNotifications } from "./notifications";
import { useMe } from "./session";

const THEMES = [
  { id: "system", label: "System theme", icon: Monitor },
  { id: "light", label: "Light theme", icon: Sun },
  { id: "dark", label: "Dark theme", icon: Moon },
];

export function AccountMenu({ onHelp }: { onHelp: () => void }) {
  const me = useMe();
  const router = useRouter();
  const { theme, setTheme } = useTheme();
  const notifications = useNotifications();
  const notify = `Turn notifications ${notifications.enabled ? "off" : "on"}`;
  const leave = () => signOut().catch((error) => toast.error(messageOf(error)));
  const openReference = () => router.push("/api-reference");
  useCommands("Account", [
    ...THEMES.map(({ id, label }) => ({ label, run: () => setTheme(id) })),
    { label: notify, run: notifications.toggle },
    { label: "Go to the API reference", run: openReference },
    { label: "Sign out", run: leave },
  ]);

  const trigger = (
    <button
      type="button"
      aria-label="Account"
      className="grid size-11 shrink-0 place-items-center rounded-full md:size-7"
    >
      <span className="grid size-6 place-items-center rounded-full bg-line font-medium text-xs uppercase">
        {[...me.name][0]}
      </span>
    </button>
  );
  return (
    <Menu trigger={trigger}>
      <div className="px-2 py-1.5">
        <p className="truncate font-medium">{me.name}</p>
        <p className="truncate text-muted text-xs">{me.email}</p>
      </div>
      <MenuSeparator />
      {THEMES.map(({ id, label, icon }) => (
        <MenuItem
          key={id}
          icon={icon}
          onSelect={() => setTheme(id)}
          end={theme === id && <Check role="img" aria-label="in use" className="size-3.5" />}
        >
          {label}
        </MenuItem>
      ))}
      <MenuSeparator />
      <MenuItem icon={notifications.enabled ? BellOff : Bell} onSelect={notifications.toggle}>
        {notify}
      </MenuItem>
      <MenuItem icon={Keyboard} onSelect={onHelp} end={<Keys keys="?" hint />}>
        Keyboard shortcuts
      </MenuItem>
      <MenuItem icon={Braces} onSelect={openReference}>
        API reference
      </MenuItem>
      <MenuSeparator />
      <MenuItem icon={LogOut} onSelect={leave}>
        Sign out
      </MenuItem>
    </Menu>
  );
}
