// What the two storage formats have in common.

export interface Topic {
  name: string;
  type: string;
}

export const absoluteTopic = (name: string): string => (name.startsWith('/') ? name : `/${name}`);

export interface StoredTopic extends Topic {
  /** How its messages are serialised: `cdr` in ROS 2. */
  encoding: string;
}

export interface BagMessage {
  topic: string;
  /** When it was recorded, which may be on another clock than its stamp. */
  logTimeNs: bigint;
  data: Uint8Array;
}

/** One file of a bag. Reading throws where the file is damaged, after yielding all earlier messages. */
export interface Storage {
  /** Only topics that have messages. */
  topics: StoredTopic[];
  /** `onProgress` gets the fraction of the file that has been read. `onSkip` gets each damaged part that is skipped. */
  read(
    wanted: Set<string>,
    onProgress: (share: number) => void,
    onSkip: (reason: string) => void,
  ): AsyncIterable<BagMessage> | Iterable<BagMessage>;
  close(): Promise<void> | void;
}

/** For one message, and for one chunk of them. */
export const MAX_RECORD_BYTES = 512e6;

export function checkRecordSize(bytes: number | bigint): void {
  if (bytes > MAX_RECORD_BYTES)
    throw new Error(`a record of ${bytes} bytes is over the limit of ${MAX_RECORD_BYTES / 1e6} MB`);
}
