// The scorer is a chain of logistic regressions. Networks fit rendered views better, and real ones worse.

export type Features = Record<string, number>;

export interface Regression {
  bias: number;
  /** Each feature is held to the range that it had in the examples, outside which nothing is known. */
  terms: [feature: string, weight: number, low: number, high: number][];
}

export function logOddsOf({ bias, terms }: Regression, features: Features): number {
  let sum = bias;
  for (const [feature, weight, low, high] of terms) sum += weight * Math.max(low, Math.min(high, features[feature]));
  return sum;
}
