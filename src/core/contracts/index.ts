// The messages, questions and faults that pass between the core and its shell.
export * from './detections.ts';
export * from './encoder.ts';
export * from './fault.ts';
export * from './images.ts';
export * from './messages.ts';
export * from './profile.ts';
export * from './progress.ts';
export * from './question.ts';
