import { removeDatabases } from './stores.ts';

export function setup() {
  if (!process.env.TEST_DATABASE_URL) {
    console.log('Testing on the embedded store only. Set TEST_DATABASE_URL to a superuser URL to test PostgreSQL too.');
  }
}

export const teardown = removeDatabases;
