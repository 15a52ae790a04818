import { binaries } from './world.ts';

/** Once, before the test files start side by side and each would install them. */
export async function mochaGlobalSetup() {
  await binaries();
}
