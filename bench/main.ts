// `./run bench`: runs benchmarks, and prints each figure beside its target.
import { cpus } from 'node:os';
import { Command, InvalidArgumentError } from 'commander';
import { collect } from '../src/cli/flags.ts';
import { reasonOf } from '../src/core/contracts/fault.ts';
import { checkParameters, parseAssignment } from '../src/io/config/parameters.ts';
import { noShared } from '../sim/shared.ts';
import { BENCHMARKS, type Benchmark } from './benchmarks.ts';
import { openWorkbench, type Flags, type Workbench } from './workbench.ts';

const EXIT = { missed: 1, badInput: 2 };

type Outcome = 'held' | 'MISSED' | 'FAILED' | 'skipped';

const wholeNumberFrom = (least: number) => (text: string) => {
  if (!/^\d+$/.test(text) || Number(text) < least) throw new InvalidArgumentError(`Give a whole number from ${least}.`);
  return Number(text);
};

function listing(): string {
  const headings = {
    usually: 'With no name',
    'with --long': '--long adds',
    'by name': 'Only by name. Their targets are for the default models',
  };
  const lineOf = ({ name, about, takes = [] }: Benchmark): string =>
    `  ${name.padEnd(16)}${about}${takes.map((flag) => ` [--${flag}]`).join('')}`;
  return [...Map.groupBy(BENCHMARKS, ({ runs }) => runs)]
    .map(([runs, some]) => `\n${headings[runs]}:\n${some.map(lineOf).join('\n')}`)
    .join('\n');
}

function choose(names: string[], { long, ...flags }: Flags & { long?: boolean }): Benchmark[] {
  const given = Object.keys(flags) as (keyof Flags)[];
  if (names.length === 0) {
    if (given.length > 0) throw new Error(`--${given[0]} needs the name of a benchmark.`);
    return BENCHMARKS.filter(({ runs }) => runs === 'usually' || (long && runs === 'with --long'));
  }
  if (long) throw new Error('Give names or --long, not both.');
  return names.map((name) => {
    const benchmark = BENCHMARKS.find((one) => one.name === name);
    if (!benchmark)
      throw new Error(`There is no benchmark "${name}"; give any of ${BENCHMARKS.map((one) => one.name).join(', ')}.`);
    const unused = given.find((flag) => !benchmark.takes?.includes(flag));
    if (unused) throw new Error(`${name} does not take --${unused}.`);
    return benchmark;
  });
}

async function run(benchmark: Benchmark, workbench: Workbench, isNamed: boolean): Promise<Outcome[]> {
  const outcomes: Outcome[] = [];
  function report(outcome: Outcome, text: string): void {
    console.log(`${outcome.padEnd(7)} ${benchmark.name}: ${text}`);
    outcomes.push(outcome);
  }
  if (benchmark.needsRecordings && noShared) {
    report(isNamed ? 'FAILED' : 'skipped', 'it needs the recordings in a folder "shared" beside the checkout.');
    return outcomes;
  }
  try {
    for await (const { what, measured, target, held } of benchmark.measure(workbench))
      report(held ? 'held' : 'MISSED', `${what}\n          ${measured}\n          target: ${target}`);
  } catch (error) {
    report('FAILED', reasonOf(error));
  }
  return outcomes;
}

async function bench(names: string[], flags: Flags): Promise<void> {
  const chosen = choose(names, flags);
  const parameters = Object.assign({}, ...(flags.set ?? []).map(parseAssignment));
  checkParameters(parameters);

  console.log(`${cpus().length} cores, ${cpus()[0].model.trim()}, Node ${process.versions.node}`);
  const workbench = openWorkbench(flags, parameters);
  const outcomes: Outcome[] = [];
  for (const benchmark of chosen) outcomes.push(...(await run(benchmark, workbench, names.length > 0)));
  await workbench.close();

  const { held = [], MISSED = [], FAILED = [] } = Object.groupBy(outcomes, (outcome) => outcome);
  const failures = FAILED.length > 0 ? `; ${FAILED.length} of the benchmarks could not run` : '';
  console.log(`${held.length} of ${held.length + MISSED.length} targets held${failures}`);
  if (MISSED.length + FAILED.length > 0) process.exitCode = EXIT.missed;
}

const command = new Command('./run bench')
  .description('Prints each figure beside its target, and exits with 1 if one is missed.')
  .argument('[NAME...]', 'the benchmarks to run')
  .option('--long', 'also those that take many minutes')
  .option(
    '--count <N>',
    'only so many rooms, nodes, or cases of each set; the targets scale with it',
    wholeNumberFrom(1),
  )
  .option('--first <SEED>', 'the seed of the first room, or of the questions', wholeNumberFrom(0))
  .option('--minutes <N>', 'how long the soak lasts', wholeNumberFrom(1))
  .option('--family <NAME>', 'only rooms or errands of this family; may be repeated', collect)
  .option('--slower <N>', 'play the bag so many times slower, on a busy machine', wholeNumberFrom(1))
  .option('--world <FILE>', 'a glTF world, in place of the house and the cafe; may be repeated', collect)
  .option('--set <NAME=VALUE>', 'set any parameter; may be repeated', collect)
  .addHelpText('after', listing())
  .exitOverride(({ exitCode }) => process.exit(exitCode && EXIT.badInput))
  .action(bench);
await command.parseAsync().catch((error: unknown) => command.error(reasonOf(error)));
