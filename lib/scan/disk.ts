export { hasDiskRoom } from '../jobs/disk.ts';
