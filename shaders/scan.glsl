// Sums within a workgroup. All its threads must call `sum_before`, and only once.

shared uvec2 terms[GROUP], octets[GROUP / 8];

// The sum of the terms of the lower lanes.
uvec2 sum_before(uvec2 term) {
  terms[LANE] = term;
  barrier();
  uvec2 sum = uvec2(0);
  for (uint lane = LANE & ~7u; lane < LANE; ++lane) sum += terms[lane];
  if (LANE % 8 == 7) octets[LANE / 8] = sum + term;
  barrier();
  for (uint octet = 0; octet < LANE / 8; ++octet) sum += octets[octet];
  return sum;
}
