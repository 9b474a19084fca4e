// Finds the form of a request that a server accepts, and keeps to it.
import { HttpError } from './http.ts';

interface Option {
  /** The fields to send, best first. */
  forms: object[];
  /** Matches an error that blames it. */
  names: RegExp;
  /** Its last form is no plainer than its first, so it is changed only if nothing else helps. */
  isLastResort?: boolean;
}

export type Options = Record<string, Option>;
/** The index of each option's form; 0 if it is missing. */
type Choices = Record<string, number | undefined>;

/** The options that may have caused the error, and still have another form. */
function suspectsOf(error: unknown, options: Options, choices: Choices): { suspects: string[]; isSure: boolean } {
  const none = { suspects: [], isSure: false };
  if (!(error instanceof HttpError) || ![400, 403, 422].includes(error.status)) return none;
  const open = Object.keys(options).filter((key) => (choices[key] ?? 0) < options[key].forms.length - 1);
  const named = open.filter((key) => options[key].names.test(error.body));
  if (named.length === 1) return { suspects: named, isSure: true };
  // Unless it names a field, a 403 is about the key.
  if (named.length === 0 && error.status === 403) return none;
  const likely = named.length > 0 ? named : open;
  const harmless = likely.filter((key) => !options[key].isLastResort);
  return { suspects: harmless.length > 0 ? harmless : likely, isSure: false };
}

export class Negotiator {
  /** Those of the last request that was accepted. */
  #choices: Choices = {};
  /** Options that were given up together with others, and may be innocent. */
  readonly #doubted = new Set<string>();

  /** Gives up options until `post` succeeds, and then takes back those that the server does accept. */
  async send(options: Options, post: (fields: object) => Promise<string>): Promise<string> {
    const postWith = async (choices: Choices): Promise<string> => {
      const fields = Object.entries(options).map(([key, { forms }]) => forms[choices[key] ?? 0]);
      const reply = await post(Object.assign({}, ...fields));
      this.#choices = choices;
      return reply;
    };
    let reply = await this.#giveUpUntilAccepted(options, postWith);
    for (const key of this.#doubted.intersection(new Set(Object.keys(options)))) {
      for (let form = 0; form < this.#choices[key]!; form++) {
        const choices = { ...this.#choices, [key]: form };
        try {
          reply = await postWith(choices);
        } catch (error) {
          if (suspectsOf(error, options, choices).suspects.length === 0) throw error;
        }
      }
      this.#doubted.delete(key);
    }
    return reply;
  }

  async #giveUpUntilAccepted(options: Options, postWith: (choices: Choices) => Promise<string>): Promise<string> {
    const choices = { ...this.#choices };
    const doubted: string[] = [];
    for (;;) {
      try {
        const reply = await postWith(choices);
        for (const key of doubted) this.#doubted.add(key);
        return reply;
      } catch (error) {
        const { suspects, isSure } = suspectsOf(error, options, choices);
        if (suspects.length === 0) throw error;
        for (const key of suspects) choices[key] = isSure ? (choices[key] ?? 0) + 1 : options[key].forms.length - 1;
        if (!isSure) doubted.push(...suspects.filter((key) => !options[key].isLastResort));
      }
    }
  }
}
