// Everyday things that a name is compared with. Their mean is the baseline of a score. A name need not be listed.

/** Each with the usual range of its longest side, in metres. What is behind and under things comes first. */
const EVERYDAY = `
  wall 1-10, floor 0.5-10, ceiling 1-10, carpet 0.8-5, table top 0.3-2.5, shadow 0.05-3,
  window 0.6-4, door 1.2-2.6, door handle 0.08-0.4, curtain 1-3.5, radiator 0.5-2, pillar 1.5-4, staircase 1.2-5,
  ceiling light 0.2-1.5, light switch 0.05-0.2, power socket 0.05-0.25, sign 0.15-1.5, poster 0.3-1.5,
  picture frame 0.12-1.5, whiteboard 0.6-3, mirror 0.3-2, clock 0.1-0.6, calendar 0.15-0.7,
  person 0.8-2, hand 0.1-0.3, leg 0.4-1.1, face 0.15-0.3, dog 0.3-1.2, cat 0.25-0.7, robot 0.3-1.8, robot arm 0.3-1.5,
  chair 0.55-1.2, office chair 0.7-1.35, armchair 0.7-1.3, stool 0.3-0.9, bench 0.8-2.2, sofa 1.2-4,
  cushion 0.3-0.8, bed 1.4-2.8, blanket 0.5-2.2, table 0.5-3, desk 0.8-2.6, shelf 0.5-4, bookcase 0.8-3.5,
  cabinet 0.5-2.4, drawer 0.3-1, kitchen counter 1-5, sink 0.35-1, toilet 0.5-0.9, lamp 0.25-1.9,
  potted plant 0.15-1.9, flower 0.08-0.7, vase 0.12-0.8, trash can 0.25-1.2, basket 0.2-0.7, bucket 0.2-0.5,
  crate 0.3-1.2, cardboard box 0.15-1.1, pallet 0.8-1.6, cart 0.6-1.5, ladder 1-3, barrel 0.6-1.2,
  traffic cone 0.25-1.1, fire extinguisher 0.3-0.8, bicycle 1-1.9, wheel 0.08-0.8, tripod 0.4-1.8,
  refrigerator 0.8-2.2, microwave 0.4-0.7, oven 0.55-1.1, washing machine 0.6-1.1, kettle 0.17-0.32,
  coffee machine 0.25-0.7, fan 0.25-1.5, printer 0.35-1.3, television 0.5-1.8, computer monitor 0.35-0.9,
  computer 0.25-0.7, laptop 0.25-0.45, keyboard 0.28-0.5, computer mouse 0.07-0.13, telephone 0.15-0.3,
  mobile phone 0.1-0.18, remote control 0.12-0.25, camera 0.06-0.25, loudspeaker 0.1-1.2, headphones 0.14-0.25,
  cable 0.1-1.5,
  book 0.14-0.35, sheet of paper 0.14-0.42, folder 0.28-0.4, pen 0.1-0.18, scissors 0.12-0.25, stapler 0.08-0.2,
  tape 0.05-0.15, bag 0.2-0.8, backpack 0.35-0.7, suitcase 0.45-1.1, jacket 0.5-1, shoe 0.18-0.35, hat 0.18-0.4,
  towel 0.25-1.3, umbrella 0.3-1.2, glasses 0.11-0.17,
  bottle 0.1-0.36, can 0.07-0.19, jar 0.07-0.25, carton 0.1-0.35, box 0.07-1, packet of food 0.08-0.35, cup 0.06-0.16,
  mug 0.08-0.15, drinking glass 0.08-0.22, bowl 0.1-0.32, plate 0.15-0.32, tray 0.2-0.6, pot 0.14-0.45, pan 0.25-0.55,
  lid 0.05-0.35, spoon 0.11-0.32, fork 0.13-0.23, knife 0.15-0.35, spatula 0.22-0.38, sponge 0.07-0.16,
  brush 0.12-0.4, soap 0.06-0.22,
  apple 0.06-0.1, banana 0.13-0.24, orange 0.06-0.1, lemon 0.05-0.1, pear 0.07-0.13, peach 0.05-0.09,
  strawberry 0.03-0.06, grapes 0.09-0.22, tomato 0.04-0.1, carrot 0.1-0.25, bread 0.1-0.4, egg 0.04-0.07,
  hammer 0.22-0.4, screwdriver 0.12-0.3, pliers 0.13-0.27, wrench 0.12-0.35, drill 0.16-0.35, clamp 0.08-0.4,
  ball 0.04-0.75, block 0.02-0.5, cylinder 0.04-1, toy 0.04-0.5, teddy bear 0.15-0.7, toy car 0.05-0.35`
  .split(',')
  .map((entry) => /(\S.*) (\S+)-(\S+)/.exec(entry)!);

export const VOCABULARY = EVERYDAY.map(([, name]) => name);
export const BACKGROUND_COUNT = VOCABULARY.indexOf('window');

/** Logarithms of metres. */
export interface SizeRange {
  low: number;
  high: number;
}

export const USUAL_SIZES = EVERYDAY.map(([, , lowM, highM]): SizeRange => ({
  low: Math.log(Number(lowM)),
  high: Math.log(Number(highM)),
}));
