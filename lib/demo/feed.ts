import { HOUR, MB } from '../units.ts';
import { noise, par2Set, rarSet, type SampleFile, sevenZipSet } from './packing.ts';
import { type SampleArticle, post, type FileToPost, type PostOptions } from './posting.ts';
import { md5 } from './sample-file.ts';
import { postShreds } from './shred.ts';

/** One upload of the sample feed, with the trick that it stands for. */
export interface SampleUpload {
  trick: string;
  articles: SampleArticle[];
}

interface Sample extends Pick<PostOptions, 'counter'> {
  trick: string;
  files: FileToPost[];
  /** Each article goes out under a random subject and poster of its own. */
  isShredded?: boolean;
}

/** Real uploads are a thousand times this size. */
const VIDEO_BYTES = 3 * MB;
const VOLUMES = 6;

const gibberish = (seed: string): string => `k7${md5(seed).toString('base64').replace(/\W/g, '').slice(0, 16)}`;
const video = (stem: string, seed = stem): SampleFile => ({ name: `${stem}.mkv`, data: noise(seed, VIDEO_BYTES) });

function readable(title: string): Sample {
  const volumes = rarSet(title, [video(title)], VOLUMES);
  return { trick: 'readable', files: [...par2Set(title, volumes), ...volumes] };
}

/** The volumes get random names after the par2 set is made, so that only the set remembers the title. */
function renamedVolumes(title: string): SampleFile[] {
  const stem = gibberish(title);
  const volumes = rarSet(title, [video(stem)], VOLUMES);
  return [...par2Set(stem, volumes), ...volumes.map(({ name, data }) => ({ name: name.replace(title, stem), data }))];
}

/** Each file under a subject and a poster of its own. */
function scattered(title: string): Sample {
  const files = renamedVolumes(title).map((file) => {
    const alias = md5(file.name).toString('hex').slice(0, 24);
    return { ...file, subjectName: alias, yencName: alias, from: `${alias.slice(-8)}@sample.invalid` };
  });
  return { trick: 'scattered', files, counter: false };
}

function shredded(title: string): Sample {
  const original = video(title);
  return { trick: 'shredded', files: [original, ...par2Set(title, [original])], isShredded: true };
}

/** A video with its par2 set, and the same video again with nothing that tells its name. */
function twins(title: string): Sample[] {
  const original = video(title);
  return [
    { trick: 'readable', files: [...par2Set(title, [original]), original] },
    { trick: 'twin of that', files: [video(gibberish(title), title)] },
  ];
}

/** An upload, and its nfo under a subject of its own. */
function withSidecar(title: string): Sample {
  const nfo = { name: 'about.nfo', data: Buffer.from(`${title}\n`), index: 0, total: VOLUMES + 1 };
  return {
    trick: 'stray sidecar',
    files: [nfo, ...readable(title).files.map((file, at) => ({ ...file, index: at + 1, total: nfo.total }))],
  };
}

function samples(): Sample[] {
  const packed = (pack: typeof sevenZipSet, title: string): SampleFile[] =>
    pack(gibberish(title), [video(title)], VOLUMES);
  const locked = 'Vault.Of.Echoes.2022.1080p-OWL';
  return [
    ...twins('Harbour.Lights.S02E04.1080p.WEB-OWL'),
    { trick: 'name in par2', files: renamedVolumes('The.Glass.Orchard.2021.1080p-FERN') },
    { trick: 'name in rar', files: packed(rarSet, 'Tin.Meridian.S01E07.720p.WEB-KITE') },
    { trick: 'name in 7z', files: packed(sevenZipSet, 'Paper.Comets.2019.2160p-MOTH') },
    scattered('Saltmarsh.Signal.2023.1080p-WREN'),
    shredded('Lantern.Parade.2024.1080p-HERON'),
    withSidecar('Copper.Tides.S03E01.720p.WEB-OWL'),
    { trick: 'encrypted', files: rarSet(gibberish(locked), [video(locked)], VOLUMES, { encryptedHeaders: true }) },
    { trick: 'junk', files: [{ name: md5('junk').toString('hex').slice(0, 24), data: noise('junk', MB) }] },
  ];
}

/** The demo's uploads, all made up: an hour apart, each from another poster, and long enough ago to have settled. */
export function sampleFeed(): SampleUpload[] {
  return samples().map(({ trick, files, isShredded, ...options }, index, all) => {
    const at = new Date(Date.now() - (all.length - index) * HOUR * 1000);
    if (isShredded) return { trick, articles: postShreds(files, { at }) };
    return { trick, articles: post(files, { at, from: `poster${index + 1}@sample.invalid`, ...options }) };
  });
}
