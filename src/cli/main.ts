// Each command is loaded only when it runs: `node` needs ROS, and the others must not.
import { createRequire } from 'node:module';
import { inspect } from 'node:util';
import { Command, CommanderError, Option } from 'commander';
import { InputError, reasonOf } from '../core/contracts/index.ts';
import type { AskFlags } from './ask.ts';
import type { DoctorFlags } from './doctor.ts';
import type { EvalFlags } from './eval.ts';
import { collect, warnOfRepeats, withSharedFlags, withTaskFlags, withTopicFlags, type SharedFlags } from './flags.ts';
import type { ImportFlags } from './model-import.ts';
import { warn } from './output.ts';
import type { ReplayFlags } from './replay.ts';
import type { SynthFlags } from './synth.ts';

const BAD_USAGE = 2;
const manifest = createRequire(import.meta.url)('../../package.json') as { version: string; engines: { node: string } };

/** Whether a flag was typed, and does not just have its default value. */
const isGivenTo =
  (command: Command) =>
  (flag: string): boolean =>
    command.getOptionValueSource(flag) === 'cli';

const program = new Command('sidewise')
  .description('Turns a vision-language model’s "left" or "right" into base-frame goals.')
  .version(manifest.version)
  .enablePositionalOptions()
  .configureOutput({
    outputError: (text) =>
      warn(
        text
          .replace(/^error: /, '')
          .trim()
          .replace(/\n/g, ' '),
      ),
  })
  .exitOverride();

withSharedFlags(withTaskFlags(program.command('ask')))
  .description('decide tasks, or answer questions, about one frame')
  .argument('<FOLDER>', 'color.png, depth.png and camera.json; or one photo')
  .option('--field-of-view <DEGREES>', 'for a photo: its horizontal field of view')
  .option('--height <METRES>', 'for a photo: the height of the camera above the floor')
  .option('--tilt <DEGREES>', 'for a photo: how far the camera looks down')
  .option('--tasks <FILE>', 'one JSON task per line')
  .option('--picture <OUT.png>', 'draw the decision; numbered if there are several')
  .action(async (folder: string, flags: AskFlags) => {
    process.exitCode = await (await import('./ask.ts')).ask(folder, flags);
  });

withSharedFlags(withTaskFlags(withTopicFlags(program.command('replay'))))
  .description('decide a task for every frame of a recording')
  .argument('<BAG>', 'a ROS 2 bag: its folder, or one .mcap or .db3 file')
  .option('--delay <SECONDS>', 'delay the model’s answers by this long, in bag time')
  .option('--at <SECONDS>', 'ask the questions this long after the first frame, and not at the last')
  .option('--objects', 'print the tracked objects instead; needs no task or model')
  .option('--save-frame <DIR>', 'write the first usable frame into a new folder')
  .option('--out <OUT.mcap>', 'write what the node would have published, with /tf')
  .option('--picture <OUT.gif>', 'draw the decisions as an animation, .gif or .webp')
  .action(async (bag: string, flags: ReplayFlags) => {
    process.exitCode = await (await import('./replay.ts')).replay(bag, flags);
  });

program
  .command('node')
  .description('run the ROS 2 node')
  .usage('[--ros-args ...]')
  .allowUnknownOption()
  .allowExcessArguments()
  .action(async () => {
    // commander would swallow the `--` that ends ROS's arguments.
    await (await import('../ros/main.ts')).runNode(process.argv.slice(3));
  });

withSharedFlags(withTopicFlags(program.command('doctor')))
  .description('check the camera, TF, the clocks and the model, live or in a recording')
  .argument('[BAG]', 'a ROS 2 bag; without one, the live topics')
  .option('--seconds <SECONDS>', 'how long to listen to live topics', '5')
  .action(async (bag: string | undefined, flags: DoctorFlags, command: Command) => {
    process.exitCode = await (await import('./doctor.ts')).doctor(bag, flags, isGivenTo(command));
  });

withSharedFlags(program.command('eval'), true)
  .description('measure how well models answer questions about space, alone and with sidewise')
  .argument('[FOLDER...]', 'labelled frame folders, or folders that hold them; without any, two rendered scenes')
  .option('--out <DIR>', 'the folder for the report, and for the replies that let a run resume', 'sidewise-eval')
  .option('--parallel <N>', 'how many requests to send at once, for a server that batches', '1')
  .option(
    '--measure <NAME>',
    'ask only this kind of question, with no controls or prompt styles; may be repeated',
    collect,
  )
  .option('--resume', 'use the last run’s replies, even if the server cannot tell that the model is the same')
  .option('--alone', 'measure only the model, without sidewise')
  .option('--shuffle-poses', 'give a model that takes a camera the pose of another scene')
  .action(async (folders: string[], flags: EvalFlags) => {
    process.exitCode = await (await import('./eval.ts')).evalModels(folders, flags);
  });

withSharedFlags(program.command('synth'))
  .description('write labelled frame folders, rendered or from a recording; or turn such folders into training data')
  .argument('[FOLDER]', 'a new folder', 'scenes')
  .option('--count <N>', 'how many scenes; twelve cover all camera mounts', '12')
  .option('--seed <N>', 'the same seed gives the same scenes (default: 0, which eval uses too; with --still, 1)')
  .option('--still', 'no motion, and no copy with the objects swapped: ten times faster, for training')
  .addOption(
    new Option('--motion', 'pairs of scenes with the same last frame and opposite histories').conflicts('still'),
  )
  .addOption(new Option('--world <FILE>', 'render a furnished glTF world, and not plain solids').conflicts('motion'))
  .option('--names <FILE>', "what the world's nodes are called, as JSON, if their own names will not do")
  .option('--from-bag <BAG>', 'name and place the things in a recording, with the encoder, depth and TF')
  .option('--every <SECONDS>', 'the time between the frames taken from a recording', '2')
  .option('--image <TOPIC>', 'the colour topic, if there are several')
  .option('--depth <TOPIC>', 'the depth topic, if there are several')
  .option('--tf <TOPIC>', 'the TF topic of the recording, if it is not /tf')
  .option('--export <SCENES...>', 'write questions and answers about these folders, as chat-format JSON Lines', collect)
  .option('--measure <NAME>', 'export only this kind of question; may be repeated', collect)
  .option('--bases <N>', 'ask about each exported scene again from this many random robot poses', '1')
  .option('--scales <N>', 'ask for distances again in this many larger or smaller copies, for a model with a pose', '0')
  .option('--movers <N>', 'imagine this many motions in each exported scene, to fine-tune on the memory block', '1')
  .option('--most <N>', 'ask at most this many questions of each kind about one picture and pose', '64')
  .option('--crops <SHARE>', 'the share of scenes that also give a yes-or-no picture, to keep that skill', '0')
  .option('--real-share <SHARE>', 'the share of questions about real scenes, if there are also rendered ones', '0.5')
  .option('--general <FILE>', 'general instruction data to mix in, as chat-format JSON Lines')
  .option('--spatial-share <SHARE>', 'the share of spatial questions in the data, with --general', '0.1')
  .option('--holdout <SHARE>', 'the share of scenes kept for validation', '0.1')
  .action(async (folder: string, flags: SynthFlags, command: Command) => {
    process.exitCode = await (await import('./synth.ts')).synth(folder, flags, isGivenTo(command));
  });

const models = program.command('model').description('manage models');

withSharedFlags(models.command('fetch'))
  .description('download and check the models that the parameters need, for a robot with no internet')
  .action(async (flags: SharedFlags) => {
    process.exitCode = await (await import('./model-fetch.ts')).modelFetch(flags);
  });

withSharedFlags(models.command('import'))
  .description('convert a Hugging Face checkpoint to an Ollama model, named by --model or after its source')
  .argument('[SOURCE]', 'a hub id or a folder', 'HuggingFaceTB/SmolVLM-500M-Instruct')
  .option('--gguf <DIR>', 'only write the two GGUF files of a SmolVLM, for llama-server')
  .addOption(new Option('--replace', 'replace another Ollama model that has the name').conflicts('gguf'))
  .action(async (source: string, flags: ImportFlags) => {
    process.exitCode = await (await import('./model-import.ts')).modelImport(source, flags);
  });

warnOfRepeats(program);

// A reader such as `head` has closed the pipe.
process.stdout.on('error', () => process.exit(0));

try {
  // npm only warns of an old Node.
  const oldest = manifest.engines.node.replace('>=', '');
  if (process.versions.node.localeCompare(oldest, 'en', { numeric: true }) < 0)
    throw new InputError(`This is Node ${process.versions.node}; install Node ${oldest} or later.`);
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : BAD_USAGE;
  } else {
    if (process.env.SIDEWISE_DEBUG) warn(inspect(error));
    warn(
      error instanceof InputError
        ? error.message
        : `Unexpected error (${reasonOf(error)}); SIDEWISE_DEBUG=1 shows where.`,
    );
    process.exitCode = BAD_USAGE;
  }
}
