// What is said while a task runs, and is no new task. These rules read a whole sentence, with its polite words.
import * as p from 'peberminta';
import { PLAIN_NAME } from './names.ts';
import {
  ahead,
  becomes,
  END,
  firstOf,
  memoised,
  not,
  opt,
  or,
  seq,
  unread,
  upTo,
  type Part,
  type Rule,
} from './notation.ts';
import { GOOD, SMALL_TALK } from './small-talk.ts';
import { HESITATION, THANKS } from './tokens.ts';

const ADDRESS = or(
  HESITATION,
  'robot|sidewise|buddy|mate|friend|my friend|there|everyone|please|now|then|and|so|oh|well|,',
);
const VERY = upTo(2, 'very|so|really|pretty|quite|such|a|an|the|absolutely');
const GREETING = or(
  seq('good', 'morning|afternoon|evening|night|day|luck'),
  seq('have a', GOOD, 'day|evening|night|weekend|one'),
  seq('how are you|how are you doing|how is it going|how do you do|how was your day|what is up', opt('today')),
  seq('nice|good|pleased|glad', 'to', 'meet you|see you'),
  seq('my name is', unread(PLAIN_NAME)),
  `hello|hi|hiya|howdy|greetings|hey there|hey robot|morning|bye|goodbye|bye bye|see you|see you later|see you tomorrow
  welcome|welcome back|what is your name|who are you|happy birthday`,
);

const PRAISE = or(
  seq(
    opt('what'),
    VERY,
    GOOD,
    opt('job|work|robot|boy|girl|one|stuff|going|driving|move|day|weather'),
    opt('today|so far'),
  ),
  seq(
    or(seq('that|this|it', 'is|was|looks|sounds'), 'you are|you were|you are doing|you did|looks|looking|sounds|i am'),
    VERY,
    GOOD,
    opt('job|robot|day|of you|today'),
  ),
  seq(opt('i'), opt('really'), 'like|love|appreciate', or('it|that|you|this', seq('your', unread(PLAIN_NAME)))),
  seq('you did', opt('it'), opt('very'), 'well'),
  'well done|nicely done|bravo|congratulations|wow|yay|haha|ha ha|lol|much appreciated|appreciate it|you did it|you rock|keep it up|keep up the good work',
);

const AGREEMENT = `okay|yes|yeah|yep|yup|sure|all right|got it|i see|understood|roger|roger that|copy|copy that|noted|exactly
  indeed|of course|uh huh|uh-huh|mhm|mm-hmm|no problem|no worries|you are welcome|that is right|that is okay|makes sense`;

const PLEASANTRY = p.longest(or(THANKS), GREETING, PRAISE, or(AGREEMENT));
const PADDING = memoised(upTo(20, p.longest(ADDRESS, PLEASANTRY)));

const WAIT = or(
  seq(
    opt('just'),
    'wait|hold on|hang on|pause|hold up|stand by|standby',
    opt('here|there|right there|for me|up|it|the task'),
    opt(opt('for'), opt('just'), 'a|one', 'moment|second|sec|minute|bit|while'),
  ),
  seq(opt('just|give me'), 'a|one', 'moment|second|sec|minute'),
);

const CONTINUE = or(
  seq('continue|resume|carry on|proceed', opt('on|the task|your task|with the task|moving|driving|going|on your way')),
  'go on|go ahead|keep going|keep moving|keep on going|as you were|unpause|you can go|you may go|off you go',
);

const asked = (request: Part): Rule<string> =>
  becomes(
    '',
    PADDING,
    opt('can you|could you|you can|you may', ahead(request)),
    PADDING,
    request,
    upTo(9, PADDING, request),
    PADDING,
    END,
  );

const CHAT_CLAUSE = seq(upTo(9, not(SMALL_TALK), p.longest(ADDRESS, PLEASANTRY)), SMALL_TALK);
/** It is tried last, since a question about the scene or a command may have the same form. */
export const CHAT = seq(CHAT_CLAUSE, upTo(3, CHAT_CLAUSE), PADDING, END);

export const ASIDE = firstOf<'wait' | 'continue' | 'stop' | 'remark'>(
  p.map(asked(WAIT), () => 'wait'),
  p.map(asked(CONTINUE), () => 'continue'),
  p.map(
    asked(
      'whoa|woah|enough|that is enough|that is far enough|that is close enough|watch out|look out|careful|be careful',
    ),
    () => 'stop',
  ),
  p.map(
    or(
      seq(upTo(20, not(PLEASANTRY), ADDRESS), ahead(PLEASANTRY), PADDING, END),
      seq(HESITATION, upTo(9, or(HESITATION, ',')), END),
    ),
    () => 'remark',
  ),
);
