import { answerTasks } from '../controller/thread.ts';
import { readRawManifest } from '../yaml/raw-manifest.ts';

answerTasks(({ bytes, maxObjects }: { bytes: Uint8Array; maxObjects: number }) =>
  readRawManifest(bytes, maxObjects),
);
