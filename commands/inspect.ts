import { createInterface } from 'node:readline';
import { Option } from 'commander';
import { type Call, defineVerb } from '../lib/cli/verb.ts';
import { messageOf, UsageError } from '../lib/errors.ts';
import { type FileReport, inspectFile, inspectSubject, type SubjectReport } from '../lib/probe/inspect.ts';
import { formatBytes } from '../lib/units.ts';

function describeFile({ path, kind, encrypted, files, name, yenc }: FileReport): string {
  return [
    `${path}: ${kind}${encrypted === 'none' ? '' : `, encrypted ${encrypted}`} · ${name ?? 'no usable name'}`,
    ...(yenc ? [`  yEnc ${yenc.name}, part ${yenc.part ?? 1}${yenc.intact ? '' : ', damaged'}`] : []),
    ...files.map((file) => `  ${formatBytes(file.size).padStart(7)}  ${file.name}`),
  ].join('\n');
}

function describeSubject({ fileName, fileIndex, fileTotal, part, parts, name }: SubjectReport): string {
  const counters = [
    fileTotal === null ? [] : `file ${fileIndex}/${fileTotal}`,
    parts === null ? [] : `part ${part}/${parts}`,
  ];
  return [name ?? '(unreadable)', fileName ?? 'no file name', ...counters.flat()].join(' · ');
}

async function subjects({ print }: Call): Promise<void> {
  for await (const line of createInterface({ input: process.stdin.setEncoding('latin1'), crlfDelay: Infinity })) {
    if (line.includes('\0')) throw new UsageError('The subjects are in UTF-16, or are no text: save them as UTF-8');
    const report = inspectSubject(line.replace(/^\xef\xbb\xbf/, ''));
    print({ json: report, text: describeSubject(report) });
  }
}

async function files({ args, print }: Call): Promise<void> {
  for (const path of args) {
    await inspectFile(path).then(
      (report) => print({ json: report, text: describeFile(report) }),
      (error: unknown) =>
        print({ json: { path, error: messageOf(error) }, text: `${path}: ${messageOf(error)}`, exitCode: 1 }),
    );
  }
}

export default defineVerb<{ subjects?: boolean }>({
  arguments: '[file...]',
  options: [new Option('--subjects', 'read subjects from standard input, one to a line')],
  async run(call) {
    const hasFiles = call.args.length > 0;
    if (hasFiles === Boolean(call.options.subjects)) throw new UsageError('Give either files or --subjects');
    await (call.options.subjects ? subjects(call) : files(call));
    return null;
  },
});
