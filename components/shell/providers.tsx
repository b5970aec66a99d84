"use client";

import { QueryClientProvider } from "@tanstack/react-query";
import { ThemeProvider } from "next-themes";
import { NuqsAdapter } from "nuqs/adapters/next/app";
import { Tooltip } from "radix-ui";
import { type ReactNode, useState } from "react";
import { createQueryClient } from "@/components/api/query-client";
import { TRPCProvider, trpcClient } from "@/components/api/trpc";
import { IfDemo } from "@/components/demo/if-demo";
import { Toasts } from "@/components/ui/toast";

export function Providers({ nonce, children }: { nonce?: string; children: ReactNode }) {
  const [queryClient] = useState(createQueryClient);
  return (
    <ThemeProvider attribute="class" nonce={nonce} disableTransitionOnChange>
      <QueryClientProvider client={queryClient}>
        <TRPCProvider trpcClient={trpcClient} queryClient={queryClient}>
          <IfDemo />
          <NuqsAdapter>
            <Tooltip.Provider delayDuration={300}>{children}</Tooltip.Provider>
          </NuqsAdapter>
          <Toasts />
        </TRPCProvider>
      </QueryClientProvider>
    </ThemeProvider>
  );
}
