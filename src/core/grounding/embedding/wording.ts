// How well an embedding fits a name, beside the everyday names that it could fit instead.
import type { Embedding, Encoder } from '../../contracts/index.ts';
import { dotOf, once } from '../../geometry/index.ts';
import type { Features } from './regression.ts';
import { EMBEDDING } from './thresholds.ts';
import { misfitOf, usualSizeOf, type UsualSize } from './size.ts';
import { BACKGROUND_COUNT, USUAL_SIZES, VOCABULARY } from './vocabulary.ts';

/** A region's embedding, with its logit for each everyday name. That is lower for a thing of another size. */
export interface Compared {
  embedding: Embedding;
  logits: Float32Array;
  mean: number;
  /** The index of the name that fits best. */
  best: number;
}

export interface Wording {
  text: Embedding;
  /** How far the name is from the average one. A general name, such as "person", is near it, and gets lower logits. */
  specificity: number;
  usualSize: UsualSize;
  /** Far quicker than `fitOf`, since it needs no comparison. */
  aboveMean(picture: Embedding): number;
  fitOf(picture: Compared): Features;
}

export class Vocabulary {
  readonly #encoder: Encoder;
  readonly #texts: Embedding[];
  readonly #average: Embedding;
  readonly #directions: Embedding[];
  readonly #realismTexts = once(() =>
    Promise.all(EMBEDDING.realism.texts.map((text) => this.#encoder.embedName(text))),
  );

  /** `texts` has the embedding of each name in VOCABULARY. */
  constructor(encoder: Encoder, texts: Embedding[]) {
    this.#encoder = encoder;
    this.#texts = texts;
    this.#average = texts[0].map((_, i) => texts.reduce((sum, text) => sum + text[i], 0) / texts.length);
    this.#directions = texts.map((text) => this.#offsetOf(text).direction);
  }

  compare(embedding: Embedding, shape: Features): Compared {
    const byLooks = Float32Array.from(this.#texts, (text) => this.#encoder.logit(embedding, text));
    const mean = byLooks.reduce((sum, logit) => sum + logit) / byLooks.length;
    const logits = byLooks.map((logit, i) => {
      const { tooLarge, tooSmall } = misfitOf(shape, USUAL_SIZES[i]);
      return logit - EMBEDDING.size.logitsPerMisfit * (tooLarge + tooSmall);
    });
    return { embedding, logits, mean, best: logits.indexOf(Math.max(...logits)) };
  }

  async isRendering(picture: Embedding): Promise<boolean> {
    const [real, rendered] = await this.#realismTexts();
    return dotOf(picture, rendered) > dotOf(picture, real);
  }

  everyday(index: number): Wording {
    return this.wordingOf(this.#texts[index]);
  }

  /** A synonym is no rival, and neither is the noun of a longer name. */
  wordingOf(text: Embedding): Wording {
    const { direction, length } = this.#offsetOf(text);
    const kinships = this.#directions.map((other) => dotOf(other, direction));
    const isKin = kinships.map((kinship) => kinship > EMBEDDING.minKinship);
    const fitOf = ({ embedding, logits, mean, best }: Compared): Features => {
      const logit = this.#encoder.logit(embedding, text);
      let kin = logit;
      let rival = mean;
      let background = mean;
      for (let i = 0; i < logits.length; i++) {
        if (isKin[i]) kin = Math.max(kin, logits[i]);
        else rival = Math.max(rival, logits[i]);
        if (!isKin[i] && i < BACKGROUND_COUNT) background = Math.max(background, logits[i]);
      }
      return {
        logit,
        aboveMean: logit - mean,
        aboveRival: logit - rival,
        aboveBackground: logit - background,
        belowKin: kin - logit,
        kinship: kinships[best],
      };
    };
    const aboveMean = (picture: Embedding): number =>
      this.#encoder.logit(picture, text) - this.#encoder.logit(picture, this.#average);
    return { text, specificity: length, usualSize: usualSizeOf(kinships), aboveMean, fitOf };
  }

  #offsetOf(text: Embedding): { direction: Embedding; length: number } {
    const offset = text.map((value, i) => value - this.#average[i]);
    const length = Math.sqrt(dotOf(offset, offset));
    return { direction: offset.map((value) => value / (length || 1)), length };
  }
}

export const resemblanceOf = ({ best }: Compared): string => VOCABULARY[best];
