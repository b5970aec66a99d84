"use client";

import { StandalonePage } from "@/components/account/standalone-page";
import { Button } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";

export default function PageError({ error }: { error: Error }) {
  return (
    <StandalonePage title="This page stopped working" lead="Your drafts are kept in this browser.">
      <Notice tone="danger">{error.message}</Notice>
      <Button variant="primary" size="lg" onClick={() => location.reload()}>
        Reload
      </Button>
    </StandalonePage>
  );
}
