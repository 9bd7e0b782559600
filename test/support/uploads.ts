import { hash } from 'node:crypto';
import { noise, par2Set, rarSet } from '../../lib/demo/packing.ts';
import type { FileToPost } from '../../lib/demo/posting.ts';

const START = Date.UTC(2024, 2, 14, 8);

/** A post time, in minutes from a fixed morning. */
export const at = (minutes: number) => new Date(START + minutes * 60_000);

export const hex = (seed: string | number) => hash('md5', String(seed));
export const randomStem = (seed: string | number) =>
  `q7${hash('sha256', String(seed), 'base64').replace(/\W/g, '').slice(0, 22)}`;

export const file = (name: string, size = 50_000, seed = name) => ({ name, data: noise(seed, size) });

/** Rar volumes and a par2 set, all named after the title. */
export function plainFiles(title: string, volumes = 3) {
  const rars = rarSet(title, [file(`${title}.mkv`, 45_000 * volumes)], volumes);
  return [...par2Set(title, rars, 1), ...rars];
}

/** The same, posted under a random stem: only the par2 set has the title. */
export function renamedFiles(title: string, volumes = 3, recoveryVolumes = 1) {
  const stem = randomStem(title);
  const rars = rarSet(title, [file(`${stem}.mkv`, 45_000 * volumes)], volumes);
  return [
    ...par2Set(stem, rars, recoveryVolumes),
    ...rars.map((rar) => ({ ...rar, name: rar.name.replace(title, stem) })),
  ];
}

/** Each file under a random subject of its own, and a random yEnc name too unless that is kept. */
export function scatter(files: FileToPost[], { keepYencName = false, seed = '' } = {}): FileToPost[] {
  return files.map((each, index) => {
    const alias = hex(`${seed} ${index} ${each.name}`);
    return { ...each, subjectName: alias, yencName: keepYencName ? each.name : alias };
  });
}
