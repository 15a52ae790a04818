// What to tell a user whose first request to the API server failed.
import { fieldAt } from '../api/object.ts';
import { InputError, messageOf, ProblemError } from '../problems/errors.ts';
import { sentence } from '../text/wording.ts';
import { hasStatus } from './api-error.ts';

function remedyFor(error: unknown, proxy: string | undefined): string {
  const code = String(fieldAt(error, ['code']));
  if (hasStatus(error, 401)) return "Log in again, or renew the kubeconfig's credentials.";
  if (hasStatus(error, 403)) return "Check that the kubeconfig's context has the user that you mean.";
  if (code === 'ERR_TLS_CERT_ALTNAME_INVALID')
    return "Correct the kubeconfig's server, or set tls-server-name to a name in the certificate.";
  if (/SELF_SIGNED|UNABLE_TO_(GET|VERIFY)/.test(code)) {
    const ofProxy = proxy?.startsWith('https:') ? ", and the proxy's in NODE_EXTRA_CA_CERTS" : '';
    return `Put the server's CA in the kubeconfig's certificate-authority${ofProxy}.`;
  }
  // Only its host is named, because the rest may hold a password.
  return proxy
    ? `Check the proxy ${new URL(proxy).host}, which proxy-url, HTTPS_PROXY or HTTP_PROXY names. NO_PROXY exempts a server from the last two.`
    : 'Check the kubeconfig, and that the cluster is up.';
}

export function connectFailure(error: unknown, proxy: string | undefined): Error {
  if (error instanceof InputError || error instanceof ProblemError) return error;
  const message = `cannot use the API server: ${sentence(messageOf(error))} ${remedyFor(error, proxy)}`;
  return new Error(message, { cause: error });
}
