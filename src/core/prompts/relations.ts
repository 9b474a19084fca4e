// Makes answers consistent: if A is left of B and B is left of C, then C cannot be left of A.

/** `first` comes before `second`: for example, it is left of it. */
export interface Claim {
  first: string;
  second: string;
  /** Below zero, the claim is the opposite. */
  logOdds: number;
}

/** Accepts the most confident claims first, and reverses any claim that contradicts them. Keeps the order. */
export function decode<T extends Claim>(claims: T[]): T[] {
  const after = new Map<string, Set<string>>();
  function leadsTo(from: string, to: string): boolean {
    const reached = new Set([from]);
    for (const name of reached) for (const next of after.get(name) ?? []) reached.add(next);
    return reached.has(to);
  }
  const reversed = new Set<Claim>();
  for (const claim of claims.toSorted((a, b) => Math.abs(b.logOdds) - Math.abs(a.logOdds))) {
    const [earlier, later] = claim.logOdds > 0 ? [claim.first, claim.second] : [claim.second, claim.first];
    if (leadsTo(later, earlier)) reversed.add(claim);
    else after.set(earlier, (after.get(earlier) ?? new Set<string>()).add(later));
  }
  return claims.map((claim) => (reversed.has(claim) ? { ...claim, logOdds: -claim.logOdds } : claim));
}
