// Next.js has no option for this; it reads the variable after it has loaded this file.
process.env.NEXT_TELEMETRY_DISABLED = "1";

/** @type {import("next").NextConfig} */
export default {
  agentRules: false,
  poweredByHeader: false,
  devIndicators: false,
  distDir: process.env.NEXT_DIST_DIR || ".next",
  images: { unoptimized: true },
  // `npm run typecheck` does the checking.
  typescript: { ignoreBuildErrors: true, tsconfigPath: "tsconfig.pages.json" },
  turbopack: { root: import.meta.dirname },
};
