import { parentPort, workerData } from 'node:worker_threads';
import { readRawManifest } from '../yaml/raw-manifest.ts';

parentPort?.postMessage(readRawManifest(workerData as Uint8Array), []);
