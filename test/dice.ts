/** Gives a random whole number below `bound`. */
export type Dice = (bound: number) => number;

/** The same numbers for the same seed. */
export function seededDice(seed: number): Dice {
  let state = Math.imul(seed + 1, 2654435761);
  return (bound) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * bound);
  };
}
