/** The result of one check. Every finding that is not `ok` says how to fix the problem. */
export interface Finding {
  level: 'ok' | 'warning' | 'error';
  check: string;
  text: string;
}

export const finding = (level: Finding['level'], check: string, text: string): Finding => ({ level, check, text });
