import { expect, test } from 'vitest';
import { splitPassword } from '../../lib/names/password.ts';
import { readSubject } from '../../lib/names/subject.ts';

test.each([
  ['Tin Lantern 2019 {{s3 cret}}', 'Tin Lantern 2019', 's3 cret'],
  ['Tin Lantern 2019{{{a}}}', 'Tin Lantern 2019', '{a}'],
  ['Tin Lantern 2019 password=two words', 'Tin Lantern 2019', 'two words'],
  ['Tin Lantern 2019 [Password=a.b]', 'Tin Lantern 2019', 'a.b'],
  ['The Lost Password 2019', 'The Lost Password 2019', null],
  ['Tin Lantern {{}}', 'Tin Lantern {{}}', null],
])('the name %s is %s with the password %s', (given, text, password) => {
  expect(splitPassword(given)).toEqual({ text, password });
});

test.each([
  'Tin.Lantern.2019 {{k9/x!}} [1/3] - "Tin.Lantern.2019.part1.rar" yEnc (1/5)',
  'Tin.Lantern.2019 password=k9/x! [1/3] - "Tin.Lantern.2019.part1.rar" yEnc (1/5)',
  'Tin.Lantern.2019 [1/3] - "Tin.Lantern.2019.part1.rar" yEnc (1/5) password=k9/x!',
  'Tin.Lantern.2019 (password=k9/x!) [1/3] - "Tin.Lantern.2019.part1.rar" yEnc (1/5)',
  '(Tin.Lantern.2019 password=k9/x!) [1/3] - "Tin.Lantern.2019.part1.rar" yEnc (1/5)',
  '[Tin.Lantern.2019 password=k9/x!]-[1/3] - "Tin.Lantern.2019.part1.rar" yEnc (1/5)',
  'Tin.Lantern.2019{{k9/x!}} [1/3] - "Tin.Lantern.2019{{k9/x!}}.part1.rar" yEnc (1/5)',
  'Tin.Lantern.2019 [1/3] - "Tin.Lantern.2019 password=k9/x!.part1.rar" yEnc (1/5)',
])('the password of %s is in no other field', (subject) => {
  const plain = readSubject('Tin.Lantern.2019 [1/3] - "Tin.Lantern.2019.part1.rar" yEnc (1/5)');
  expect(readSubject(subject)).toEqual({ ...plain, password: 'k9/x!' });
});
