// Counts the primes below n, trying every divisor up to the square root.
const n = Number(process.argv[2]);
let primes = 0;
for (let candidate = 2; candidate < n; candidate++) {
  let divisors = 0;
  for (let d = 2; d * d <= candidate; d++) if (candidate % d === 0) divisors++;
  if (divisors === 0) primes++;
}
console.log(primes);
