import { readSubject } from '../../lib/names/subject.ts';
import { type Family, familyOf, type Inspection } from '../../lib/releases/family.ts';
import { byMember } from '../../lib/releases/load.ts';
import { hashKey, newRelease } from '../../lib/releases/release.ts';

/** A file of one article, with what a probe has shown of it, if any has. */
export interface Sketch {
  subject: string;
  size?: number;
  probed?: Partial<Inspection>;
}

interface Setting {
  minute?: number;
  poster?: string;
  group?: number;
}

let lastId = 0;

/** A settled release, made without a store. */
export function family(sketches: Sketch[], { minute = 0, poster = 'ann', group = 1 }: Setting = {}): Family {
  const [id, postedAt] = [++lastId, minute * 60];
  const files = sketches.map(({ subject: lead, size = 700_000 }) => {
    const [subject, bytes] = [`${lead} yEnc (1/1)`, Math.round(size * 1.03)];
    const samples = [{ part: 1, bytes, messageId: `${id}@example.net` }];
    const seen: [number, number][] = [[1, 1]];
    return {
      subject,
      about: readSubject(subject),
      parts: 1,
      seen,
      bytes,
      postedAt,
      lastAt: postedAt,
      samples,
      echoes: false,
    };
  });
  const release = { ...newRelease(hashKey(String(id)), poster, postedAt, files[0]!.about.fileTotal), id, files };
  release.ranges = [[group, 1, []]];
  const inspections = sketches.flatMap(({ size = 700_000, probed }, file) => {
    const read = { release_id: id, file, part: 1, target: 'lone', outcome: 'read', kind: 'other', yenc_size: size };
    return probed ? [{ ...read, ...probed } as Inspection] : [];
  });
  return { ...familyOf([release], inspections), settled: true };
}

export const known = (...families: Family[]) => byMember(families);

export const ids = (some: { id: number }[]) => some.map(({ id }) => id).sort((a, b) => a - b);
