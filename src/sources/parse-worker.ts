import { parentPort, workerData } from 'node:worker_threads';
import { readRawManifest } from '../api/raw-manifest.ts';

parentPort?.postMessage(readRawManifest(workerData as Uint8Array), []);
