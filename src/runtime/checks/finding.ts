import { fault, type Fault, type Status } from '../../core/contracts/index.ts';

/** The result of one check. Every finding that is not `ok` says how to fix the problem. An `error` allows no goal. */
export interface Finding {
  level: 'ok' | 'warning' | 'error';
  check: string;
  text: string;
}

export const finding = (level: Finding['level'], check: string, text: string): Finding => ({ level, check, text });

const STATUS_BY_CHECK: Record<string, Status> = { tf: 'no_transform', units: 'no_depth', lidar: 'no_depth' };

export const faultOf = ({ check, text }: Finding): Fault => fault(STATUS_BY_CHECK[check] ?? 'bad_calibration', text);
