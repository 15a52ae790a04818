import { parentPort, workerData } from 'node:worker_threads';
import { type CrdValidation, validateAgainstCrd } from './schema/crd-fit.ts';

parentPort?.postMessage((workerData as CrdValidation[]).map(validateAgainstCrd), []);
