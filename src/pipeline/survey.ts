// Watches the inputs for a while and keeps what `doctor` needs to judge them.
import type { Settings } from '../config/settings.ts';
import { isFault, type Fault } from '../contracts/fault.ts';
import type { ImageMessage } from '../contracts/images.ts';
import { stampToNs } from '../geometry/time.ts';
import type { Capture } from '../sensing/capture.ts';
import { Intake, type Topics } from '../sensing/intake.ts';
import type { Stream } from '../sensing/pairing.ts';
import { feed, type Input } from './inputs.ts';

interface StreamSample {
  stampsNs: bigint[];
  last?: ImageMessage;
  /** When the last one came. */
  atNs: bigint;
}

export class Survey {
  readonly topics: Topics;
  readonly settings: Settings;
  readonly intake: Intake;
  readonly streams: Record<Stream, StreamSample> = {
    color: { stampsNs: [], atNs: 0n },
    depth: { stampsNs: [], atNs: 0n },
  };
  readonly complaints = new Set<string>();
  /** The first complete frame, and why the last incomplete one was. */
  capture?: Capture;
  dropped?: Fault;
  newestTfNs?: bigint;

  constructor(topics: Topics, settings: Settings) {
    [this.topics, this.settings] = [topics, settings];
    this.intake = new Intake(topics, settings);
  }

  add(input: Input, atNs: bigint): void {
    if (input.kind === 'image') {
      const sample = Object.assign(this.streams[input.stream], { last: input.image, atNs });
      sample.stampsNs.push(stampToNs(input.image.header.stamp));
    }
    if (input.kind === 'tf' && !input.isStatic && input.transforms.length > 0)
      this.newestTfNs = stampToNs(input.transforms[0].header.stamp);
    const { complaint } = feed(this.intake, input, atNs);
    if (complaint && this.complaints.size < 3) this.complaints.add(complaint);
    this.#take(atNs, false);
  }

  finish(): void {
    this.#take(0n, !this.dropped);
  }

  #take(atNs: bigint, end: boolean): void {
    for (const capture of this.intake.take(atNs, end)) {
      if (isFault(capture)) this.dropped = capture;
      else this.capture ??= capture;
    }
  }
}
