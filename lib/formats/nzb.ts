import { escapeXml } from './xml.ts';

export interface NzbSegment {
  part: number;
  bytes: number;
  /** Without angle brackets. */
  messageId: string;
}

export interface NzbFile {
  poster: string;
  /** Unix seconds. */
  date: number;
  subject: string;
  groups: string[];
  segments: NzbSegment[];
}

export interface Nzb {
  name: string | null;
  files: NzbFile[];
}

function writeFile({ poster, date, subject, groups, segments }: NzbFile): string {
  return [
    `  <file poster="${escapeXml(poster)}" date="${date}" subject="${escapeXml(subject)}">`,
    `    <groups>${groups.map((group) => `<group>${escapeXml(group)}</group>`).join('')}</groups>`,
    '    <segments>',
    segments
      .map(
        ({ part, bytes, messageId }) =>
          `      <segment bytes="${bytes}" number="${part}">${escapeXml(messageId)}</segment>`,
      )
      .join('\n'),
    '    </segments>',
    '  </file>',
  ].join('\n');
}

/** An NZB 1.1 document. */
export function writeNzb({ name, files }: Nzb): string {
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    '<!DOCTYPE nzb PUBLIC "-//newzBin//DTD NZB 1.1//EN" "http://www.newzbin.com/DTD/nzb/nzb-1.1.dtd">',
    '<nzb xmlns="http://www.newzbin.com/DTD/2003/nzb">',
    ...(name === null ? [] : [`  <head><meta type="name">${escapeXml(name)}</meta></head>`]),
    ...files.map(writeFile),
    '</nzb>\n',
  ].join('\n');
}
