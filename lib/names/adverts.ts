const TOP_LEVEL = 'com|net|org|info|biz|eu|ws|tk|pw|cz|ru|io|cc|COM|ORG|INFO';
const WEB_ADDRESS = String.raw`https?://[\w./-]{1,60}|www\.[a-zA-Z\d.-]{1,60}`;
const DOMAIN = String.raw`(?<![\w.])\w[\w-]{0,40}(?:\.[a-z-]{1,20})?\.(?:${TOP_LEVEL})(?:/\.(?:${TOP_LEVEL}))*(?!\w|\.\w)`;
const CREDIT = '(?:[Ss]ponsored|[Pp]owered) by|[Pp]artner (?:of|von)';

interface AdvertRule {
  pattern: string;
  matches: string[];
  rejects: string[];
}

/** What advertises a site or a channel, and so is the same on all its uploads. */
export const ADVERT_RULES: readonly AdvertRule[] = [
  {
    pattern: String.raw`(?<=[<[(:] ?)(?:${CREDIT}) [^<>[\]()\n\t]{1,40}|(?:${CREDIT}) (?:${WEB_ADDRESS}|[\w-]{1,40}\.[\w.]{2,20})`,
    matches: ['<Sponsored by Some Host>', 'partner of example.news'],
    rejects: ['Powered by Steam and Sail'],
  },
  {
    pattern: `${WEB_ADDRESS}|${DOMAIN}`,
    matches: ['https://example.org/', 'www.example.de', 'Example-Board.info'],
    rejects: ['The.Fishing.Net.1995', 'the.fishing.net.1995', 'Learning ASP.NET'],
  },
  {
    pattern: String.raw`(?<![\w.])#?(?:a\.b|alt\.binaries)\.[\w.@-]{1,60}`,
    matches: ['#a.b.example@SomeNet', 'alt.binaries.example'],
    rejects: ['The.A.B.C.Riddles'],
  },
  {
    pattern: String.raw`#[\w./-]{1,40}@\w{1,20}|(?<![\w.])\w[\w-]{0,20}@\w{0,20}[Nn][Ee][Tt]\b|(?<=\[ ?)#[a-z][\w./-]{1,40}`,
    matches: ['#chat@Somewhere', 'posts@SomeNET', 'off-topic@SomeNet', '[#chat]'],
    rejects: ['Moth Tales #12', '[#12]', 'Live@Home'],
  },
];

const ADVERT = new RegExp(ADVERT_RULES.map(({ pattern }) => pattern).join('|'), 'g');
const ADDRESS = new RegExp(String.raw`\[? ?www\.[a-zA-Z\d-]{1,40}\.[a-z]{2,4}(?![a-z]) ?\]?`, 'g');

/** `text` with a newline in place of each advert. */
export const withoutAdverts = (text: string): string => text.replace(ADVERT, '\n');

/** For file names, where dots are everywhere and only a web address is surely an advert. */
export const withoutAddresses = (text: string): string => text.replace(ADDRESS, ' ');
