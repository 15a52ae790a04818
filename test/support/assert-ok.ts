// Without a message, a failed `assert.ok` quotes its expression, for which Node parses the test's file. The place that
// it is given is that of the compiled code, so the search can block the process for minutes, and with it the proxy and
// the web server that the code under test is waiting for.
import assert from 'node:assert/strict';

const { ok } = assert;
assert.ok = (value, message = 'expected a true value') => ok(value, message);
