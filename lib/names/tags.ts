/** The vocabulary that release names share, whatever they are about. */

const EPISODE = String.raw`s\d{1,4}(?:[edx]\d{1,4})+|\d{1,2}x\d{2,3}`;
const QUALITY = String.raw`(?:240|360|480|540|576|720|1080|1440|2160|4320)[pi]|4k|uhd|[xh]\.?26[456]|xvid|divx|hevc|(?:hd|pd|sd)tv|blu-?ray|(?:bd|br|dvd|hd|web|tv|vhs)-?rip|web-?dl|remux|dvd[r59]`;
const LESSER_TAG = String.raw`[se]\d{1,4}|t\d\d|(?:cd|dvd|dis[ck]|ep|vol|part|v)\d{1,4}|(?:ddp?|aac|e?ac|dts|mpeg)\d?|\d{3,4}x\d{3,4}|\d+(?:bit|kbps|fps|khz|[kmgt]b)|[28]k|hdr|avc|web|ntsc|flac|mp3|x86|x64|amd64|arm64|i[36]86`;
const YEAR = String.raw`(?:19|20)\d\d`;

const standingAlone = (words: string): RegExp => new RegExp(String.raw`(?<![a-z\d])(?:${words})(?![a-z\d])`, 'i');

const TAG = new RegExp(`^(?:${EPISODE}|${QUALITY}|${LESSER_TAG})$`, 'i');
const EPISODE_MARK = standingAlone(EPISODE);
const VIDEO_MARK = standingAlone(`${EPISODE}|${QUALITY}`);
const QUALITY_MARK = standingAlone(QUALITY);
const DATING_MARK = standingAlone(String.raw`${EPISODE}|${YEAR}|s\d{1,2}|season\d*|(?:e|ep|(?<= - ))\d{2,4}`);
const ANY_MARK = new RegExp(`${DATING_MARK.source}|${QUALITY_MARK.source}|$`, 'i');
const TITLE_MARK = standingAlone(
  String.raw`${EPISODE}|${QUALITY}|${YEAR}|s\d{1,2}|season\d*|v?\d{1,4}\.\d{1,4}|flac|mp3`,
);

/** A word that says which episode or what quality, but not of what: `S01E02`, `1080p`, `x264`, `CD2`. */
export const isTag = (word: string): boolean => TAG.test(word);

/** The episode or disc that `text` names, such as `s01e02`. */
export const episodeIn = (text: string): string | undefined => EPISODE_MARK.exec(text)?.[0].toLowerCase();

/** The first year, season or episode in `text`. */
export const datingIn = (text: string): string | undefined => DATING_MARK.exec(text)?.[0].toLowerCase();

/** Whether `text` has an episode number or a video quality, which slogans and track names lack. */
export const hasVideoMark = (text: string): boolean => VIDEO_MARK.test(text);

/** Whether `text` has anything that marks a title: a video mark, a year, a season, a version or an audio format. */
export const hasTitleMark = (text: string): boolean => TITLE_MARK.test(text);

/** Whether `text` says which video it is, by a year, a season or an episode, and then in what quality. */
export function hasFullVideoMarks(text: string): boolean {
  const dating = DATING_MARK.exec(text);
  return dating !== null && QUALITY_MARK.test(text.slice(dating.index));
}

/** Whether a video quality is all that marks `text`. */
export const hasOnlyQuality = (text: string): boolean => QUALITY_MARK.test(text) && !DATING_MARK.test(text);

/** What stands ahead of the year, episode or quality. A title's first word may look like a year itself. */
export function beforeMarks(text: string): string {
  const start = /^\d{4}[ ._(]+(?=\d{4}\b)/.exec(text)?.[0].length ?? 0;
  return text.slice(0, start + text.slice(start).search(ANY_MARK));
}
