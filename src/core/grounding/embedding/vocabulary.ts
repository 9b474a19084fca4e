/** What is behind and under things. */
export const BACKGROUNDS = ['wall', 'floor', 'ceiling', 'carpet', 'table top', 'shadow'];

// Everyday things that a name is compared with. Their mean is the baseline of a score. A name need not be listed.
export const VOCABULARY = `
  ${BACKGROUNDS.join()}, window, door, door handle, curtain, radiator, pillar,
  staircase, ceiling light, light switch, power socket, sign, poster, picture frame, whiteboard, mirror,
  clock, calendar,
  person, hand, leg, face, dog, cat, robot, robot arm,
  chair, office chair, armchair, stool, bench, sofa, cushion, bed, blanket, table, desk, shelf, bookcase,
  cabinet, drawer, kitchen counter, sink, toilet, lamp, potted plant, flower, vase, trash can, basket, bucket,
  crate, cardboard box, pallet, cart, ladder, barrel, traffic cone, fire extinguisher, bicycle, wheel, tripod,
  refrigerator, microwave, oven, washing machine, kettle, coffee machine, fan, printer, television,
  computer monitor, computer, laptop, keyboard, computer mouse, telephone, mobile phone, remote control,
  camera, loudspeaker, headphones, cable,
  book, sheet of paper, folder, pen, scissors, stapler, tape, bag, backpack, suitcase, jacket, shoe, hat,
  towel, umbrella, glasses,
  bottle, can, jar, carton, box, packet of food, cup, mug, drinking glass, bowl, plate, tray, pot, pan, lid,
  spoon, fork, knife, spatula, sponge, brush, soap,
  apple, banana, orange, lemon, pear, peach, strawberry, grapes, tomato, carrot, bread, egg,
  hammer, screwdriver, pliers, wrench, drill, clamp, ball, block, cylinder, toy, teddy bear, toy car`
  .split(',')
  .map((name) => name.trim());
