/** What HTTP_PROXY, HTTPS_PROXY and NO_PROXY say. */
export interface Proxies {
  httpProxy: string;
  httpsProxy: string;
  noProxy: string;
}
