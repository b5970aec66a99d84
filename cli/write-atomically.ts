// A module of its own, so that the hook loads the library only when it rewrites a plan.
export { writeFileSync as writeAtomically } from "atomically";
