// Tells a sentence in another language from an English one that the grammar cannot read.
import { isGrammarWord } from './grammar/lexicon.ts';
import { wordsOf } from './words.ts';

/** Articles, prepositions and common verbs of command, as `wordsOf` gives them. None is a usual English word. */
const WORDS = {
  german:
    'geh gehe gehen fahr fahre fahren zum zur der das dem ein eine einen und nach bitte ist wo vorbei dreh drehe dich nicht anhalten folge mir danke auf welcher',
  french:
    'va vas allez aller vers le la les du des une et puis jusqu au aux est ou tourne tournez avance avancez arrete arretez toi vous plait merci suis moi gauche droite',
  spanish:
    've vete vaya ir hacia hasta el los las del una por favor donde esta gira avanza detente para luego gracias sigueme izquierda derecha',
  italian: 'vai vada verso il lo gli della alla allo al dal dov fermati poi grazie seguimi sinistra destra',
  portuguese: 'ate ao da uma onde vire pare obrigado esquerda direita',
  dutch: 'ga naar de het een rij draai waar alsjeblieft linksaf rechtsaf',
  others: 'idz jedz sie prosze jdi jed till och til og ga kor mene git dur lutfen pergi ke di mergi den',
};
const FOREIGN = new Set(Object.values(WORDS).flatMap((words) => words.split(' ')));

/** Chinese has a grammar of its own, but Japanese shares its characters. */
const OTHER_SCRIPT = /[^\P{L}\p{sc=Latin}\p{sc=Han}]/u;

export function isInAnotherLanguage(sentence: string): boolean {
  const words = wordsOf(sentence);
  const foreign = words.filter((word) => FOREIGN.has(word) || OTHER_SCRIPT.test(word));
  // "A" is also a word of several of them.
  return foreign.length > words.filter((word) => word !== 'a' && isGrammarWord(word)).length;
}
