import assert from "node:assert";
import { type Figure, interleave, slowdown, timed } from "@/bench/lab/figure";
import { siteWith } from "@/bench/lab/filled-site";
import type { Lab, Site } from "@/bench/lab/lab";

const [FEW, MANY] = [100, 100_000];

/** The inbox, search and filters, with nearly every run waiting for a person. */
export async function lists(lab: Lab): Promise<Figure[]> {
  const [small, large] = [await siteWith(lab, FEW), await siteWith(lab, MANY)];
  const compare = async (name: string, path: string, least: number) => {
    const time = (site: Site) =>
      timed(async () => assert((await site.person.get(path)).items.length >= least));
    const samples = await interleave(
      { small: () => time(small), large: () => time(large) },
      lab.quick ? 41 : 201,
      30,
    );
    return slowdown(`${name} among 100,000 runs, times among 100`, samples, 2);
  };
  return [
    await compare("First inbox page", "/inbox", 50),
    await compare("Search for a word in one run", "/runs?search=aardvark", 1),
    await compare("Search for a word in a tenth of the runs", "/runs?search=tithe&limit=10", 10),
    await compare("Search for a word in every run", "/runs?search=phase", 50),
    await compare("Runs of a rare repository", "/runs?repository=rare", 1),
    await compare("Runs of a rare branch", "/runs?branch=rare", 1),
    await compare("Runs of a rare progress", "/runs?progress=not_approved", 1),
    await compare("Runs of a common repository", "/runs?repository=shop", 50),
    await compare("Runs of a common branch", "/runs?branch=main", 50),
    await compare("Runs of a common progress", "/runs?progress=planning", 50),
    await compare("Runs of a status that none has", "/runs?status=parked", 0),
    await compare("Runs that wait for a person", "/runs?waiting_on=person", 50),
    await compare("A rare scope in a common status", "/runs?scope=tasks&status=active", 0),
    await compare("A rare word in a common repository", "/runs?repository=shop&search=aardvark", 0),
    await compare("A rare branch of a common repository", "/runs?repository=shop&branch=rare", 1),
    await compare("A rare progress in a common repository", "/runs?repository=shop&progress=not_approved", 1),
    await compare("A rare status in a common repository", "/runs?repository=shop&status=failed", 1),
    await compare("A common repository and branch that never meet", "/runs?repository=/site&branch=main", 0),
    await compare("The known repositories", "/repositories", 3),
  ];
}
