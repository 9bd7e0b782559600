/** No common file system allows a longer file or folder name, and no server a longer group name. */
export const MAX_FILE_NAME_LENGTH = 255;
/** Real subjects stay well below this. */
export const MAX_SUBJECT_LENGTH = 600;

/** The start of `text`, at most `length` UTF-16 units long, cut between characters. */
export const firstCharacters = (text: string, length: number): string =>
  text.slice(0, length).replace(/\p{Surrogate}$/u, '');

/** The end of `text`, likewise. */
export const lastCharacters = (text: string, length: number): string =>
  text.slice(-length).replace(/^\p{Surrogate}/u, '');
