// Everyday names of things, model-written. Many hold a word that is, or looks like, one of place, order or negation.
const names = (text) => text.trim().split(/\s*[,\n]\s*/);

/** These can also stand in a sentence. */
export const THINGS = names(`
  coffee table, office chair, trash can, watering can, paint can, shopping cart, flower pot, baby cot, tennis net, air vent
  house plant, camping tent, walking cane, door knob, brake lever, sticky note, wing nut, bird nest, tabby cat, toy robot
  yellow skip, skip bin, refuse sack, barred window, ton bag, tone generator, neon sign, note book, tin can, wet mop
  dog molly, ikea billy, aunt sally, old telly, golf brolly, green welly, water lily, doll emily, power supply, pallet dolly
  toy chest, treasure chest, guest bed, test rig, safety vest, forest poster, protest sign, foot rest, family crest, pest trap
  plus sign, pork loin, cuff links, chain links, dove cote, sous vide cooker, premier league ball, x-mas tree, uber bag
  ben's desk, dan's chair, kiri's mug, big ben poster, linen basket, prawn cracker, mitten, media console, primer tin
  inner tube, end effector, end mill, edge router, back cushion, back brace, spinning top, crop top, top hat, tank top
  corner flag, corner sofa, front door, rear door, back gate, side table, bedside lamp, north face bag, recycling centre
  fire extinguisher, filing cabinet, standing desk, reception desk, bar stool, high chair, rocking chair, bean bag, bunk bed
  washing machine, tumble dryer, dish rack, ironing board, laundry basket, vacuum cleaner, step ladder, tool box, work bench
  pallet jack, fork lift, hand truck, roll cage, conveyor belt, traffic cone, safety barrier, loading dock, charging station
  oil drum, gas cylinder, cable reel, storage rack, parts bin, shrink wrap, packing tape, label printer, bar code scanner
  hospital bed, drip stand, wheel chair, walking frame, crash cart, oxygen tank, sharps bin, hand sanitiser, privacy screen
  water cooler, vending machine, paper shredder, notice board, flip chart, coat rack, umbrella stand, desk lamp, floor lamp
  kitchen island, chest freezer, microwave oven, slow cooker, pressure cooker, frying pan, cutting board, salt shaker, tea pot
  cereal box, milk carton, egg cup, wine glass, olive oil, soy sauce, fruit bowl, bread bin, jam donut, tuna can, dinner plate
  lawn mower, garden hose, wheel barrow, compost heap, bird bath, park bench, lamp post, fire hydrant, bike rack, mail box
  teddy bear, rubber duck, toy train, doll house, dog bowl, cat tree, fish tank, yoga mat, exercise bike, punching bag
  remote control, game console, smoke detector, light switch, power strip, network switch, server rack, fast charger, speed bump
  shower curtain, bath mat, towel rail, toilet roll, soap dish, hair dryer, night stand, shoe rack, door mat, baby gate
  screw driver, torque wrench, hex nut, drill bit, spirit level, glue gun, soldering iron, circuit board, bench vice, name tag`);

/** The grammar of sentences ends a name at some of these words, so they are for a field. */
export const COMPOUNDS = names(`
  down jacket, down pillow, up arrow sign, us flag, thank you card, am radio, portable am radio, sin bin, builders skip
  man sitting down, dog lying down, woman standing up, rolled up mat, washing up bowl, pull up bar, pop-up banner, zip up hoodie
  drop down menu, fold down seat, walk-in closet, built-in oven, check in desk, plug in heater, clip-on lamp, carry-on bag
  ride-on mower, slip-on shoes, see-through box, lean-to, over-ear headphones, on off switch, to do list, all in one pc
  jack in the box, two door cabinet, white three drawer chest, 10 ton truck, 55 gallon drum, 19 inch rack, 3 d printer
  four poster bed, five spoke wheel, 12 volt battery, six sided die, all terrain vehicle, all purpose cleaner, 3 pin plugs
  first aid box, second hand sofa, no parking sign, mid century chair, high back chair, straight edge, book ends, edge, corner
  tie down strap, warm up bike, back up drive, set top box, do not enter sign, person in scrubs, six pack, after shave
  table top, top loader, almost empty bottle, clock on the wall, tv on the wall, socket in the wall, boxes near the wall`);
