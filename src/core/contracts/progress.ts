/** Reports how far a long job is. A new label starts a new bar; `total` is 0 when unknown. */
export type Progress = (label: string, done: number, total: number) => void;
