import { expect, test } from 'vitest';
import { UsageError } from '../../lib/errors.ts';
import { parseServerUrl } from '../../lib/nntp/address.ts';

test.each([
  ['nntp://news.example', { host: 'news.example', port: 119, tls: false, user: null, password: null }],
  ['nntps://ann@news.example/', { port: 563, tls: true, user: 'ann', password: null }],
  ['nntps://ann%40mail.example:p%2F%23%25@news.example:443', { port: 443, user: 'ann@mail.example', password: 'p/#%' }],
  ['NNTP://[::1]:1119', { host: '::1', port: 1119 }],
])('reads %s', (url, address) => {
  expect(parseServerUrl(url)).toMatchObject(address);
});

test('a separate password is taken as it is, unless the URL has one', () => {
  expect(parseServerUrl('nntps://ann@news.example', '50% off').password).toBe('50% off');
  expect(parseServerUrl('nntps://ann:own@news.example', 'other').password).toBe('own');
});

test.each([
  'news.example',
  'news.example:563',
  'https://ann:hunter2@news.example',
  'nntp://',
  'nntp://news.example:0',
  'nntp://news.example:99999',
  'nntps://ann:hunter2/x@news.example',
  'nntps://ann:1#hunter2@news.example',
  'nntps://ann:hunter2%@news.example',
  'nntps://ann:hunter2%0D%0AQUIT@news.example',
  'nntps://:hunter2@news.example',
])('refuses %s, naming the setting and not the password', (url) => {
  expect(() => parseServerUrl(url)).toThrow(UsageError);
  expect(() => parseServerUrl(url)).toThrow(/^(?!.*hunter2).*NNTP_URL/);
});
