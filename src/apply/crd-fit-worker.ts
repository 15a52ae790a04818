import { parentPort, workerData } from 'node:worker_threads';
import { faultsAgainst, type FitQuestion } from './schema/crd-fit.ts';

parentPort?.postMessage((workerData as FitQuestion[]).map(faultsAgainst), []);
