export { par2Set } from './par2.ts';
export { rarSet } from './rar.ts';
export { noise, type SampleFile } from './sample-file.ts';
export { sevenZipSet } from './seven-zip.ts';
