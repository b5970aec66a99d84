import Link from "next/link";
import { StandalonePage } from "@/components/account/standalone-page";
import { buttonStyle } from "@/components/ui/button";

export default function NotFound() {
  return (
    <StandalonePage
      title="Page not found"
      lead="Nothing lives at this address. Check the link for a missing part."
    >
      <Link href="/" className={buttonStyle({ variant: "primary", size: "lg" })}>
        Go to the inbox
      </Link>
    </StandalonePage>
  );
}
