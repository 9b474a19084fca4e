// Answers about one axis of one world must form an order: antisymmetric and transitive.

/** `first` is said to come before `second`: to be left of it, say, or nearer. */
export interface Claim {
  first: string;
  second: string;
  /** Below zero, the claim is the opposite. */
  logOdds: number;
}

/**
 * Takes the claims most confident first, and allows each only the answer that fits those already taken.
 * Returns them in their own order, the contradicting ones turned round.
 */
export function decode(claims: Claim[]): Claim[] {
  const after = new Map<string, Set<string>>();
  function leadsTo(from: string, to: string): boolean {
    const reached = new Set([from]);
    for (const name of reached) for (const next of after.get(name) ?? []) reached.add(next);
    return reached.has(to);
  }
  const turned = new Set<Claim>();
  for (const claim of claims.toSorted((a, b) => Math.abs(b.logOdds) - Math.abs(a.logOdds))) {
    const [earlier, later] = claim.logOdds > 0 ? [claim.first, claim.second] : [claim.second, claim.first];
    if (leadsTo(later, earlier)) turned.add(claim);
    else after.set(earlier, (after.get(earlier) ?? new Set<string>()).add(later));
  }
  return claims.map((claim) => (turned.has(claim) ? { ...claim, logOdds: -claim.logOdds } : claim));
}

/** How many claims must be turned round for the rest to hold. */
export const contradictionsIn = (claims: Claim[]): number =>
  decode(claims).filter((claim, i) => claim !== claims[i]).length;
