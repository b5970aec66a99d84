"use client";

import { Doorway } from "@/components/account/doorway";
import { Button } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";

export default function PageError({ error }: { error: Error }) {
  return (
    <Doorway title="This page stopped working" lead="Your drafts are kept in this browser.">
      <Notice tone="danger">{error.message}</Notice>
      <Button variant="primary" size="lg" onClick={() => location.reload()}>
        Reload
      </Button>
    </Doorway>
  );
}
