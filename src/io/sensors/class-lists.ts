// The names of a detector's classes, for one that sends their numbers.

/** By COCO's own numbers, from 0. Eleven of them are not used. */
const COCO_91 = `, person, bicycle, car, motorcycle, airplane, bus, train, truck, boat, traffic light, fire hydrant, ,
  stop sign, parking meter, bench, bird, cat, dog, horse, sheep, cow, elephant, bear, zebra, giraffe, , backpack,
  umbrella, , , handbag, tie, suitcase, frisbee, skis, snowboard, sports ball, kite, baseball bat, baseball glove,
  skateboard, surfboard, tennis racket, bottle, , wine glass, cup, fork, knife, spoon, bowl, banana, apple, sandwich,
  orange, broccoli, carrot, hot dog, pizza, donut, cake, chair, couch, potted plant, bed, , dining table, , , toilet, ,
  tv, laptop, mouse, remote, keyboard, cell phone, microwave, oven, toaster, sink, refrigerator, , book, clock, vase,
  scissors, teddy bear, hair drier, toothbrush`;

const listOf = (text: string): string[] => (text ? text.split(',').map((name) => name.trim()) : []);

/** For the value of detections.classes. */
export function classNamesOf(classes: string): string[] {
  if (/^coco$/i.test(classes)) return listOf(COCO_91).filter(Boolean);
  return listOf(/^coco91$/i.test(classes) ? COCO_91 : classes);
}
