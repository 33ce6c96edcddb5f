// The selfTimed protocol in JavaScript. Usage: node self_timed.js N TARGET_NANOS
const [n, targetNanos] = process.argv.slice(2).map(Number);
const items = Array.from({ length: n }, (_, i) => i);
const dedupe = () => items.filter((item, i) => items.indexOf(item) === i);

for (let repeats = 1; ; repeats *= 2) {
  const start = process.hrtime.bigint();
  for (let i = 0; i < repeats; i++) globalThis.result = dedupe();
  const total = Number(process.hrtime.bigint() - start);
  if (2 * total >= targetNanos) {
    console.log(JSON.stringify({ inner_repeats: repeats, total_nanos: total }));
    break;
  }
}
