import { expose } from "comlink";
import mermaid from "mermaid";

async function draw(source: string, dark: boolean) {
  mermaid.initialize({
    securityLevel: "strict",
    theme: dark ? "dark" : "neutral",
    fontSize: 14,
    flowchart: { wrappingWidth: 260 },
  });
  const { svg, width } = await mermaid.render("diagram", source);
  return { width, url: `data:image/svg+xml,${encodeURIComponent(svg)}` };
}
export type Draw = typeof draw;

expose(draw);
