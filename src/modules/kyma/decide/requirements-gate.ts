// Holds a release back until the modules that it requires are there, and while it is outside a range that another requires.
import type { Release } from '../../../api/kinds.ts';
import { isRemoving, readyCondition, wantedRelease } from '../../../api/manifest.ts';
import { sameJson } from '../../../base/json.ts';
import {
  accepts,
  cycleThrough,
  describeRequirement,
  parseRequirements,
  type Requirement,
} from '../../../catalogue/requirements.ts';
import { isDowngrade, isHeldDowngrade } from '../../../catalogue/versions.ts';
import { remedyText } from '../../../problems/problem.ts';
import type { Candidate, GateContext, Hold, UpgradeGate } from './upgrade-gate.ts';

type Peers = GateContext['peers'];

function installedOf({ current }: Candidate): Release | undefined {
  return current?.status?.installed;
}

/** The release that it is heading for: only a pin or a withdrawal takes it to a lower version. */
function targetOf(peer: Candidate): Release | undefined {
  const installed = installedOf(peer);
  const { pinned, withdrawn, current, release } = peer;
  const [from, to] = [installed?.version, release?.version];
  return isHeldDowngrade({ from, to, pinned, withdrawn, mandatory: current?.spec?.mandatory })
    ? installed
    : release;
}

function requirementOn(module: string, release: Release | undefined): Requirement | undefined {
  return parseRequirements(release?.requires).find((requirement) => requirement.module === module);
}

/** Whether it can take its next release once `module` has moved, as far as other modules decide that. */
function canFollow(peer: Candidate, module: string, peers: Peers, asking: ReadonlySet<string>): boolean {
  const others = parseRequirements(targetOf(peer)?.requires).filter(
    (requirement) => requirement.module !== module,
  );
  const isMet = (requirement: Requirement): boolean => {
    const other = peers.get(requirement.module);
    return (
      other !== undefined && other.intent !== 'removed' && accepts(requirement, targetOf(other)?.version)
    );
  };
  return !asking.has(peer.name) && others.every(isMet) && !heldBy(peer, peers, asking);
}

/** The module whose range keeps this one from its next version. One that is about to move on with it does not. */
function heldBy(
  peer: Candidate,
  peers: Peers,
  asking: ReadonlySet<string> = new Set(),
): { name: string; requirement: Requirement } | undefined {
  const [from, to] = [installedOf(peer)?.version, targetOf(peer)?.version];
  if (peer.pinned || from === undefined || from === to) return undefined;
  for (const other of peers.values()) {
    const [now, next] = [installedOf(other), targetOf(other)].map((release) =>
      requirementOn(peer.name, release),
    );
    if (!now || other.intent === 'unmanaged' || !accepts(now, from) || accepts(now, to)) continue;
    const follows =
      next && accepts(next, to) && canFollow(other, peer.name, peers, new Set([...asking, peer.name]));
    if (!follows) return { name: other.name, requirement: now };
  }
  return undefined;
}

function isHeldByPreflight({ current, release }: Candidate): boolean {
  const ready = current && readyCondition(current);
  const isCurrent = current !== undefined && ready?.observedGeneration === current.metadata.generation;
  return isCurrent && ready?.reason === 'UpgradeHeld' && sameJson(wantedRelease(current), release);
}

/** A range that the installed release has, and that another's installed version is outside of. */
function brokenRange(peer: Candidate, peers: Peers): Hold | undefined {
  for (const requirement of parseRequirements(installedOf(peer)?.requires)) {
    const other = peers.get(requirement.module);
    const version = other && installedOf(other)?.version;
    if (!accepts(requirement, version)) return outOfRange(requirement, version);
  }
  return undefined;
}

function outOfRange(requirement: Requirement, version: string | undefined): Hold {
  const message = `it requires module ${describeRequirement(requirement)}, which is at ${version}.`;
  const remedy = 'Move one of the two to a version that fits.';
  return { reason: 'RequirementUnmet', state: 'Warning', message, remedy };
}

function isReady({ current, release, intent }: Candidate, staysAtInstalled: boolean): boolean {
  const { state, observedGeneration, installed, teardown } = current?.status ?? {};
  if (!current || observedGeneration !== current.metadata.generation) return false;
  if (!staysAtInstalled && !sameJson(wantedRelease(current), release)) return false;
  // One that only waits for its dependants to go still works.
  if (intent === 'removed') return installed?.complete === true && !teardown;
  return !isRemoving(current) && (state === 'Ready' || state === 'Warning');
}

/** What is wrong with one requirement. */
function unmetRequirement(requirement: Requirement, dependant: Candidate, peers: Peers): Hold | undefined {
  const peer = peers.get(requirement.module);
  const required = `module ${describeRequirement(requirement)}`;
  if (!peer || (peer.intent === 'removed' && !requirementOn(peer.name, installedOf(dependant)))) {
    const message = `it requires ${required}, which is not enabled.`;
    return { reason: 'RequirementUnmet', state: 'Warning', message, remedy: 'Enable that as well.' };
  }
  const staysAtInstalled = heldBy(peer, peers) !== undefined || isHeldByPreflight(peer);
  const version =
    peer.intent === 'unmanaged'
      ? peer.leftRunning
      : (staysAtInstalled ? installedOf(peer) : targetOf(peer))?.version;
  if (!accepts(requirement, version)) return outOfRange(requirement, version);
  if (peer.intent === 'unmanaged') return undefined;
  if (isReady(peer, staysAtInstalled) && accepts(requirement, installedOf(peer)?.version)) return undefined;
  const message = `waiting for ${required} to be Ready.`;
  return { reason: 'WaitingForRequirement', state: 'Processing', message };
}

function advisory(hold: Hold | undefined): Hold | undefined {
  return hold && { ...hold, state: 'Warning', advisory: true };
}

/** What is wrong with the release that a module already has is only advice. */
export const requirementsGate: UpgradeGate = (peer, { peers }) => {
  const [installed, target] = [installedOf(peer), targetOf(peer)];
  if (peer.intent === 'unmanaged' || !target) return undefined;
  const held = (hold: Hold): Hold =>
    installed
      ? { ...hold, remedy: `${remedyText(hold)} Version ${installed.version} stays installed.`.trim() }
      : hold;
  const requiredBy = (name: string): string[] => {
    const other = peers.get(name);
    const requires = other && other.intent !== 'unmanaged' ? targetOf(other)?.requires : undefined;
    return parseRequirements(requires).map(({ module }) => module);
  };
  const cycle = cycleThrough(peer.name, requiredBy);
  const isNew = installed?.version !== target.version || installed?.requires !== target.requires;
  if (cycle) {
    const message = `its requirements form a cycle: ${cycle.join(' -> ')}.`;
    const hold = { reason: 'RequirementCycle', message, remedy: 'Take one of them out of its template.' };
    return isNew ? held({ ...hold, state: 'Error' }) : advisory(hold);
  }
  const dependant = heldBy(peer, peers);
  if (dependant) {
    const message = `version ${target.version} is held, because module "${dependant.name}" requires ${describeRequirement(dependant.requirement)}.`;
    const remedy = 'Move that module on, or pin this version.';
    return held({ reason: 'RequiredByModule', state: 'Warning', message, remedy });
  }

  const unmet = parseRequirements(target.requires).flatMap((r) => unmetRequirement(r, peer, peers) ?? []);
  const lasting = unmet.find(({ reason }) => reason === 'RequirementUnmet');
  // A rollback is the way out of trouble, and waits for nobody.
  const rollsBack = (peer.pinned || peer.withdrawn) && isDowngrade(installed?.version, target.version);
  if (!isNew || rollsBack) return advisory(lasting);
  const first = lasting ?? unmet[0];
  return first ? held(first) : advisory(brokenRange(peer, peers));
};
