// The definitions of messages: ROS's common ones, those of vision_msgs, and the files in msg/.
import { readFileSync } from 'node:fs';
import rosmsg from '@foxglove/rosmsg';
import common from '@foxglove/rosmsg-msgs-common';
import { VISION_MSGS } from './vision-msgs.ts';

type Definition = ReturnType<typeof rosmsg.parse>[number];
type Field = Definition['definitions'][number];

const OWN_PACKAGE = 'sidewise_msgs/';
const COMMON = common.ros2jazzy as Record<string, Definition>;
/** The parser gives these two the names that they had in ROS 1, which the readers of ROS 2 do not know. */
const TIME_TYPES: Record<string, string> = { time: 'builtin_interfaces/Time', duration: 'builtin_interfaces/Duration' };

function textOf(name: string): string | undefined {
  const [, message] = name.split('/');
  if (name.startsWith(OWN_PACKAGE))
    return readFileSync(new URL(`../../../msg/${message}.msg`, import.meta.url), 'utf8');
  return name.startsWith('vision_msgs/') ? VISION_MSGS[message] : undefined;
}

function definitionOf(name: string): Definition {
  const text = textOf(name);
  if (!text) return COMMON[name];
  const [{ definitions }] = rosmsg.parse(text, { ros2: true, skipTypeFixup: true });
  const qualified = (field: Field): Field =>
    field.isComplex && !field.type.includes('/') ? { ...field, type: OWN_PACKAGE + field.type } : field;
  return { name, definitions: definitions.map(qualified) };
}

/** That of a type such as std_msgs/msg/Header, and then those of all the types in it. */
export function definitionsOf(type: string): Definition[] {
  const names = new Set([type.replace('/msg/', '/')]);
  const found: Definition[] = [];
  // This loop also visits the names that are added while it runs.
  for (const name of names) {
    const definition = definitionOf(name);
    found.push(definition);
    for (const field of definition.definitions)
      if (field.isComplex || field.type in TIME_TYPES) names.add(TIME_TYPES[field.type] ?? field.type);
  }
  return found;
}

/** In MCAP's ros2msg encoding. */
export function schemaOf(type: string): string {
  const asInRos2 = (field: Field): Field => ({ ...field, type: TIME_TYPES[field.type] ?? field.type });
  const definitions = definitionsOf(type).map(({ name, definitions }) => ({
    name,
    definitions: definitions.map(asInRos2),
  }));
  // As in a .msg file: some readers take a constant's spaces for part of its value.
  return rosmsg.stringify(definitions).replaceAll(' = ', '=');
}
