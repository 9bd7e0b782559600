/** No common file system allows a longer file or folder name, and no server a longer group name. */
export const MAX_FILE_NAME_LENGTH = 255;
/** Real subjects stay well below this. */
export const MAX_SUBJECT_LENGTH = 600;
