// Stamps are bigint nanoseconds, because epoch nanoseconds do not fit a double.
import type { Time } from '../contracts/index.ts';

const NS_PER_S = 1_000_000_000n;

export const toNs = (seconds: number): bigint => BigInt(Math.round(seconds * 1e9));
export const toSeconds = (ns: bigint): number => Number(ns) / 1e9;
export const stampToNs = ({ sec, nanosec }: Time): bigint => BigInt(sec) * NS_PER_S + BigInt(nanosec);
export const nsToStamp = (ns: bigint): Time => ({ sec: Number(ns / NS_PER_S), nanosec: Number(ns % NS_PER_S) });
