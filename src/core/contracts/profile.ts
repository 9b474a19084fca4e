/** The size at which a model gets its pictures. */
export interface PictureFormat {
  /** The side of a square with the picture's area. */
  sizePx: number;
  /** The picture keeps its shape, with sides that are multiples of this. 0: it is padded to a square. */
  gridPx: number;
}

/** The order of a box's numbers, and the value that means the picture's full width or height. */
export const BOX_FORMATS = ['xyxy_1000', 'yxyx_1000', 'xyxy_1', 'yxyx_1', 'xyxy_pixels'] as const;

export const SIDE_QUESTIONS = ['parts', 'left-right', 'from-base'] as const;

/** What differs between families of models. */
export interface Profile {
  /** A key of `LOCATORS`. */
  locator: string;
  /**
   * `parts` asks what is on each side of the obstacle. `from-base` asks for the robot's own left or right, which only a
   * model that gets the camera's pose can know. Absent means `left-right`.
   */
  sideQuestion?: (typeof SIDE_QUESTIONS)[number];
  picture: PictureFormat;
  boxFormat: (typeof BOX_FORMATS)[number];
  /** The JSON field in which the model was trained to put a box. */
  boxKey: string;
  /** The model writes its reasoning first, unless that is turned off. */
  thinks: boolean;
}

/** Such a model has learnt to read the camera's pose and the memory. */
export const asksFromBase = ({ sideQuestion }: Pick<Profile, 'sideQuestion'>): boolean => sideQuestion === 'from-base';
