// Tells whether a user's name means one of a detector's classes.
import { COLORS, type Color } from '../../perception/index.ts';
import { USUAL_SIZES, VOCABULARY } from '../embedding/vocabulary.ts';
import { colorsIn, leadingColor, nounOf, withoutColor } from '../verify/name-words.ts';

/** Each word of a row after the first, with that first word. */
const byFirstWord = (rows: string): Map<string, string> =>
  new Map(
    rows.split(';').flatMap((row) => {
      const [first, ...others] = row.split(',').map((word) => word.trim());
      return others.map((word) => [word, first] as const);
    }),
  );

/** Among them are the classes of COCO and Pascal VOC. */
const USUAL_WORDS = byFirstWord(`
  person, human, pedestrian, someone, somebody; sofa, couch, settee; table, dining table, diningtable;
  tv, television, tvmonitor, tv monitor, monitor, computer monitor, screen; laptop, laptop computer;
  phone, cell phone, cellphone, mobile phone, smartphone, telephone; remote, remote control; mouse, computer mouse, mice;
  plant, potted plant, pottedplant, pot plant, houseplant; refrigerator, fridge; microwave, microwave oven;
  oven, stove, cooker; sink, washbasin; cup, mug; ball, sports ball; backpack, rucksack; handbag, purse;
  suitcase, luggage; teddy bear, teddy; donut, doughnut; hotdog, hot dog; hair dryer, hair drier, hairdryer;
  bin, trash can, garbage can, trash bin, dustbin, waste bin, waste container; cart, trolley;
  bicycle, bike; motorcycle, motorbike; airplane, aeroplane, plane; truck, lorry; car, automobile`);

const BROADER_WORDS = byFirstWord(`
  person, man, woman, boy, girl, child, kid, lady, guy, adult, worker; chair, armchair, stool, seat; table, desk;
  ball, football, basketball; bag, backpack, handbag, suitcase; dog, puppy; cat, kitten; computer, laptop`);

const GARMENTS = 'shirt|t-shirt|top|jacket|coat|sweater|hoodie|vest|dress|suit|uniform|trousers|pants|jeans';
/** What a person wears on much of their body, as in "in blue" or "wearing a red coat". */
const CLOTHES = new RegExp(` (?:dressed in|in|wearing) (?:an? |the )?(?:gray|${COLORS.join('|')})( (?:${GARMENTS}))?$`);

export interface ClassFit {
  /** The name says more than the class and the colour do, as "office chair" and "woman" do. */
  isNarrower: boolean;
  /** That the thing must have. */
  color?: Color;
}

const usual = (noun: string): string => USUAL_WORDS.get(noun) ?? noun;

/** The longest side that things of a class usually have; Infinity if that is not known. */
export function usualMaxSizeM(className: string): number {
  const sizes = USUAL_SIZES.filter((_, i) => usual(VOCABULARY[i]) === usual(nounOf(className)));
  return sizes.length > 0 ? Math.exp(Math.max(...sizes.map(({ high }) => high))) : Infinity;
}

/** A thing's own word, and those of the kinds that it belongs to: an office chair is a chair, and a man a person. */
function kindsOf(name: string): string[] {
  const own = usual(name.replace(/ (?:dressed in|in|with|of|wearing|holding|for) .*/, ''));
  const endings = own.split(' ').map((_, i, words) => usual(words.slice(i).join(' ')));
  return [...endings, ...endings.flatMap((word) => BROADER_WORDS.get(word) ?? [])];
}

/** `name` is as `nounOf` gives it. Undefined if things of that class are something else. */
export function classFitOf(name: string, className: string): ClassFit | undefined {
  const ofClass = nounOf(className);
  if (usual(name) === usual(ofClass)) return { isNarrower: false };
  const [clothes = '', garment] = CLOTHES.exec(name) ?? [];
  const color = leadingColor(name) ?? colorsIn(clothes).at(0);
  const plain = withoutColor(garment ? name : name.slice(0, name.length - clothes.length));
  if (kindsOf(ofClass).includes(usual(plain))) return { isNarrower: false, color };
  return kindsOf(plain).includes(usual(ofClass)) ? { isNarrower: true, color } : undefined;
}
