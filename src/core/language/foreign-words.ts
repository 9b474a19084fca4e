// Words of place, order and comparison in other languages. SigLIP 2 reads names in them, but no geometry checks these.

/** As `wordsOf` gives them, with no accents on Latin letters. */
const WORDS = {
  german: `linke[mnrs]? recht(?:s|e[mnrs]?) neben hinter\\w* vor vorne? vorder\\w* unter(?:e[mnrs]?)? ober(?:e|st)\\w* oben
    unten hinten auf bei beim zwischen gegenuber mitte mittler\\w+ nahe? naher\\w* nachst\\w+ entfernt\\w* ende ecke
    (?:erst|zweit|dritt|viert|letzt|ander|gross(?:t|er)|klein(?:st|er))e[mnrs]? zwei drei`,
  french: `gauche droite? pres proche eloignee? derriere devant dessus dessous entre milieu
    premiere deuxieme seconde troisieme derniere? autre moins deux trois`,
  spanish: `izquierd[ao] derech[ao] cerca cercan[ao] lejos lejan[ao] detras delante debajo encima sobre junto lado medio centro
    fondo frente primer[ao] segund[ao] tercer[ao]? ultim[ao] otr[ao] menos`,
  italian:
    'sinistr[ao] destr[ao] vicin[ao] lontan[ao] dietro davanti sotto sopra accanto tra mezzo prim[ao] secondo terz[ao] altr[ao] piu',
  portuguese:
    'esquerd[ao] direit[ao] perto proxim[ao] longe atras embaixo meio primeir[ao] terceir[ao] outr[ao] mais maior menor',
  dutch:
    'linker\\w* rechter\\w* naast achter\\w* tussen onder boven midden middelste eerste tweede laatste grootste dichtstbij\\w*',
  russian: `с?лев[а-я]* с?прав[а-я]* налево направо рядом около возле у за на под над перед между ближ[а-я]* дальн[а-я]* средн[а-я]*
    перв[а-я]* втор[а-я]* трет[а-я]* последн[а-я]* друг[а-я]+ сам[а-я][а-я] лів[а-яі]* зліва ліворуч`,
  leftAndRight: `lew(?:ej|[aeoy]) praw(?:ej|[aeoy]) v?levo v?pravo vanst(?:er|ra) hoger hogra venstre h[oø][jy]re vasemm\\w+ oikea\\w*
    soldaki sagdaki kiri kanan stanga dreapta`,
};

/** These also occur in English names, such as "plus sign" and "pork loin", so they count only in their own grammar. */
const IN_CONTEXT = [
  '(?:(?<= )(?:am|im|uber|sous|sur|dans)(?= )|(?:sous|sur|dans|uber)(?= (?:l[ae]?|les|une?|de[mnr]) )|^(?:am|im)(?= ))(?! (?:radio|fm|vide|chef)\\b)',
  '(?<!\\b(?:cuff|chain|sausage|golf) )links',
  '(?<=\\b(?:l[ae]|les|au|du|a|plus) )(?:plus|loin|fond|cote|premier)',
  '(?:loin|fond|cote)(?= (?:de|du|des) )|^premier(?! league)',
  'plus(?= (?:grand|petit|gros|haut|bas|long|large))|(?<!\\bx )mas',
  'ben(?= (?:trai|phai|canh|trong|ngoai|tren|duoi))',
];

/** For the words of a name, joined by spaces. One before an "s" is an owner, as in "Kiri's desk". */
export const FOREIGN_PLACE_WORD = new RegExp(
  `(?<![^ ])(?:${[...Object.values(WORDS).join(' ').split(/\s+/), ...IN_CONTEXT].join('|')})(?![^ ]| s )`,
);

/** For Chinese, Japanese, Korean and Thai, where such a word is not set apart by spaces. */
export const FOREIGN_PLACE_SIGNS = new RegExp(
  [
    '[左右最第旁另]|[前后後上下里裡外中内內东東西南北对對][面边邊方侧側间間的]|[边邊侧側间間处處]的|之[间間]|中央|靠(?![垫墊背枕])|近(?!视|視)|(?<!望)[远遠]',
    '其[他它余]|[尽盡][头頭]|角落|[更较較比][大小高矮长長短]|[下上]一[个個]|[两兩二三四五六七八九十\\d][个個把张張只扇号號]',
    '一番|番目|[隣奥横]の|手前|真ん中|の[上下前後中横隣奥間]|ひだり|みぎ|となり',
    '왼|오른|번째|옆|가장|제일|가운데|중간|사이[에의]|가까운|마지막|다른|(?:앞|뒤|위|아래|밑)(?:[에의쪽]| )',
    'ซ้าย|ขวา|ที่สุด|ใกล้|ไกล|ข้าง|กลาง|ระหว่าง|แรก|ที่สอง|สุดท้าย',
  ].join('|'),
);

/** No words are listed for these, such as Greek, Hebrew, Arabic and the scripts of India. */
export const UNLISTED_SCRIPT = /[\u0370-\u03FF\u0530-\u0DFF\u0E80-\u10FF\u1200-\u17FF]/;
